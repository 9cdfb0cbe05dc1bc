/* The launcher's side of --halt-on-error: each thread waits after storing a call's entry until the
 * rules have seen it. So a verdict reaches the program, and the rules exist once. */
#ifndef CLI_LOCKSTEP_H
#define CLI_LOCKSTEP_H

#include "cli/launcher.h"

/* Returns once the program has ended, or has been stopped. True if it was ended for an error. */
bool lockstep_run(struct launcher *launcher, struct reader *reader, struct replay *replay,
                  struct checker *checker, enum halt halt);

#endif
