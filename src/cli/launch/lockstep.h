/* The launcher's side of lockstep: each thread waits after storing a call's entry until the
 * rules have seen it. So a verdict reaches the program, and the rules exist once. */
#ifndef CLI_LAUNCH_LOCKSTEP_H
#define CLI_LAUNCH_LOCKSTEP_H

#include "cli/launch/launcher.h"

/* Returns once the program has ended, or has been stopped. True if it was ended for an error. */
bool lockstep_run(struct launcher *launcher, struct reader *reader, struct replay *replay,
                  struct checker *checker, enum halt halt);
/* Writes out what the replay's views make of each record before its thread goes on. Returns once
 * the program has ended. */
void lockstep_show(struct launcher *launcher, struct reader *reader, struct replay *replay,
                   struct text *out);
/* During lockstep_show: makes a waiting thread abort its process. Other processes stay in step. */
void lockstep_abort(struct launcher *launcher, pid_t tid);
/* From now on no thread waits. */
void lockstep_release(struct launcher *launcher);

#endif
