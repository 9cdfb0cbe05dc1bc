/* The traced program as a child process. It gets the descriptors, signals and terminal that it
 * would have had without xputrace. */
#ifndef CLI_LAUNCH_CHILD_H
#define CLI_LAUNCH_CHILD_H

#include <sys/types.h>

#include "base/error.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_BY_SIGNAL = 128 };

/* The file that the shell would run, which the caller frees. Else NULL, and the shell's status. */
char *child_find_program(const char *name, int *status, struct error *error);
/* Until it has ended, signals sent to xputrace go on to it, and xputrace stops when it does. -1,
 * and the shell's status, if it cannot be run. */
pid_t child_start(const char *path, char **arguments, int *status, struct error *error);
/* Whether it has ended. */
bool child_wait(pid_t pid, bool blocks, int *wait_status);
/* If Ctrl-C ended the program, ends xputrace in the same way: only that stops a shell's loop. */
void child_pass_on_interrupt(void);

#endif
