/* Job control. A shell sees only xputrace, so that is stopped exactly while the program is. */
#ifndef CLI_LAUNCH_STOPS_H
#define CLI_LAUNCH_STOPS_H

#include <sys/types.h>

/* If this child has stopped, stops by the same signal, and returns when both run again. It is safe
 * in a signal handler. */
void stops_follow(pid_t program);

#endif
