/* Runs a program under the recorder. */
#ifndef CLI_LAUNCH_LAUNCHER_H
#define CLI_LAUNCH_LAUNCHER_H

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

/* What a command asks of a launch, besides the user's options. */
struct launch_plan {
    const char *folder; /* it may have %p and the like in it; NULL makes a temporary one */
    enum stack_level stacks;
    bool is_disposable; /* a scratch folder, which launcher_free removes */
    bool orders_output; /* in lockstep, records and the program's own output keep their order */
    bool may_buffer;    /* it is not read before launcher_finish */
};

/* Free the launcher either way. In a rank that --ranks leaves out, this returns only if the program
 * cannot be run. */
bool launcher_start(struct launcher *launcher, const struct options *options,
                    struct launch_plan plan, struct error *error);
/* Lets go of standard input and output, so that when the program closes them, they are closed. */
void launcher_leave_streams(void);
/* Whether the program has ended. With a buffer, SIGTERM then waits for launcher_finish. */
bool launcher_wait(struct launcher *launcher, bool blocks);
/* After that: makes the recording fit to keep. launcher_free does so too, if it is still there. */
void launcher_finish(struct launcher *launcher);
/* After that: the recording, without other launchers' processes. The caller closes it. */
struct recording *launcher_open_own(const struct launcher *launcher);
void launcher_free(struct launcher *launcher);

#endif
