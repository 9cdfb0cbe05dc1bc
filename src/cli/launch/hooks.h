/* How each API's hook gets into a program, and what can keep it out. Nothing is preloaded: a
 * runtime loads the recorder itself, or the gate does so at its first call. */
#ifndef CLI_LAUNCH_HOOKS_H
#define CLI_LAUNCH_HOOKS_H

#include "base/error.h"

#define HOOK_API_NAMES "sycl, ur, opencl, cuda, level-zero"
#define HOOK_DEFAULT_APIS "sycl,ur,opencl,cuda,level-zero"

/* The recorder's absolute path, which the caller frees. */
char *hooks_find_recorder(struct error *error);
/* Adds to this process's environment, and replaces nothing of the user's. */
void hooks_set_environment(const char *recorder, const char *apis, const char *program);
/* Whether another tool has the place of one hook, so that only the others can attach. */
bool hooks_have_rival(void);
/* Why the hooks could not attach to this program, which the caller frees; NULL if no reason is
 * known. `*hides_calls` is false if it shows no sign of using a GPU anyway. It runs the program's
 * loader, so it is asked only where there is cause to doubt. */
char *hooks_find_obstacle(const char *program, const char *apis, bool *hides_calls);

#endif
