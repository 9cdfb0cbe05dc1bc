/* Fresh pages of a file are the largest part of what recording costs. So while a program writes
 * whole segments, the launcher makes the next ones ready on a thread of its own, and the program
 * takes them by a rename. */
#ifndef CLI_LAUNCH_SPARES_H
#define CLI_LAUNCH_SPARES_H

#include "format/layout.h"

struct spares;

/* `launch_path` is the launch file's. NULL if no thread can be had; the program then does without.
 */
struct spares *spares_start(struct launch_page *page, const char *launch_path);
/* Removes those that are left. `spares` may be NULL. */
void spares_stop(struct spares *spares);

#endif
