/* The processes of one launch, in a folder that a thousand other launches may share. */
#ifndef CLI_LAUNCH_FAMILY_H
#define CLI_LAUNCH_FAMILY_H

#include "format/recording.h"

/* A recording with only that launch, and no process yet. Give it to recording_close. */
struct recording *family_open(const char *folder, const char *launch_name,
                              const struct launch_page *page);
/* Adds the process in that folder if it is the launch's, and was not added before. */
void family_add(struct recording *family, const char *name);
/* The same for all that are there now. The caller may take processes out of the recording. */
void family_find(struct recording *family);
/* Reads its control page anew. False once it is sure that the process has ended. */
bool family_is_running(struct process *process);
/* A process that has exited keeps its lock until its memory is freed. That takes time, and a reader
 * of its /proc/PID/smaps puts it off. This waits for it, but not past the deadline, which is on
 * CLOCK_MONOTONIC: a destructor may hang, and in another pid namespace a process only seems gone.
 */
void family_await_lock(struct process *process, uint64_t deadline);

#endif
