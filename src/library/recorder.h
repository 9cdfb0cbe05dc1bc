/* `xputrace record` as a child process. A launcher sets signal handlers and variables, so it must
 * not run in the library's host. All zero is no recorder. */
#ifndef LIBRARY_RECORDER_H
#define LIBRARY_RECORDER_H

#include <sys/types.h>

#include "base/scratch.h"
#include "format/recording.h"

struct recorder {
    pid_t pid;  /* 0 once it has ended */
    int status; /* its exit status, if the host has not taken that */
    struct scratch folder;
};

/* Gives the recording, once the program runs. Either way, recorder_finish must follow. */
struct recording *recorder_start(struct recorder *recorder, const char *const *program,
                                 const char *const *options, struct error *error);
bool recorder_has_ended(struct recorder *recorder);
/* Waits for it, and deletes its recording. */
void recorder_finish(struct recorder *recorder);

#endif
