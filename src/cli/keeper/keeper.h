/* Looks after the segments of one launch while its program runs: packs those that are finished,
 * moves them out of a buffer, and drops the oldest. A kill at any moment loses nothing, since a
 * file is removed only when what replaces it has its name. */
#ifndef CLI_KEEPER_KEEPER_H
#define CLI_KEEPER_KEEPER_H

#include "base/file.h"
#include "format/recording.h"

struct keeper_plan {
    struct launch_page *page; /* mapped */
    struct recording *family; /* of the folder that the program writes to; the keeper takes it */
    const char *folder;       /* the recording, which is another if that is a buffer */
    uint64_t max_size;        /* or 0 */
    bool packs;
    bool is_disposable; /* it is packed only so that a long run does not fill the disk */
};

struct keeper;

struct keeper *keeper_start(struct keeper_plan plan);
/* Ends the work in the background. This and keeper_free take NULL. */
void keeper_stop(struct keeper *keeper);
/* After that: waits until readers can tell that the processes which have exited are over. */
void keeper_await_locks(struct keeper *keeper);
/* After keeper_stop: does the rest at once. False if a process still runs, or something stays in
 * the buffer. */
bool keeper_finish(struct keeper *keeper);
/* After that: the names of the launch's processes in the recording. */
const file_names *keeper_processes(const struct keeper *keeper);
void keeper_free(struct keeper *keeper);

#endif
