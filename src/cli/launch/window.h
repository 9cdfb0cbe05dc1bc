/* The launcher's side of the window: it opens and closes it on time, and obeys an `xputrace pause`
 * that runs on another host and so cannot reach the mapped launch page. */
#ifndef CLI_LAUNCH_WINDOW_H
#define CLI_LAUNCH_WINDOW_H

#include "cli/options.h"
#include "format/layout.h"

/* Such a command makes an empty file: the launch file's path with one of these. The launcher
 * removes it when it has obeyed. */
#define PAUSE_SUFFIX ".pause"
#define RESUME_SUFFIX ".resume"

struct window;

/* Before the program starts. */
bool window_describe(struct launch_page *page, const struct options *options, struct error *error);
/* Starts a thread; NULL if it cannot. `name` is the launch file's. */
struct window *window_start(struct launch_page *page, const char *folder, const char *name);
/* `window` may be NULL. */
void window_stop(struct window *window);

void window_set_paused(struct launch_page *page, bool is_paused);

#endif
