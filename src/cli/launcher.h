/* Runs a program under the recorder. */
#ifndef CLI_LAUNCHER_H
#define CLI_LAUNCHER_H

#include <sys/types.h>

#include "base/scratch.h"
#include "cli/options.h"

struct launcher {
    char *folder;      /* the recording */
    char *buffer;      /* where the program writes, if not there; else NULL */
    char *name, *path; /* of the launch file in the recording */
    char *program;
    struct launch_page *page; /* mapped */
    struct scratch scratch;
    struct spares *spares;
    struct line_keeper *lines;
    struct keeper *keeper;
    struct window *window;
    pid_t pid;
    bool has_ended;
    int status; /* as a shell would show it; also where the program could not be run */
};

/* `folder` may have %p and the like in it; NULL makes a temporary one. Free the launcher either
 * way. In a rank that --ranks leaves out, these return only if the program cannot be run. */
bool launcher_start(struct launcher *launcher, const struct options *options, const char *folder,
                    enum stack_level stacks, struct error *error);
/* The same for a recording that is not read before launcher_finish, and so may have a buffer. */
bool launcher_start_recording(struct launcher *launcher, const struct options *options,
                              const char *folder, struct error *error);
/* Into a temporary recording that launcher_free removes. */
bool launcher_start_disposable(struct launcher *launcher, const struct options *options,
                               enum stack_level stacks, struct error *error);
/* For lockstep_show, into such a recording. `options` must have a `halt`. */
bool launcher_start_in_step(struct launcher *launcher, const struct options *options,
                            bool orders_output, struct error *error);
/* Lets go of standard input and output, so that when the program closes them, they are closed. */
void launcher_leave_streams(void);
/* Whether the program has ended. */
bool launcher_wait(struct launcher *launcher, bool blocks);
/* After that: makes the recording fit to keep. launcher_free does so too, if it is still there. */
void launcher_finish(struct launcher *launcher);
/* After that: the recording, without other launchers' processes. The caller closes it. */
struct recording *launcher_open_own(const struct launcher *launcher);
void launcher_free(struct launcher *launcher);

#endif
