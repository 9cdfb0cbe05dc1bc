/* Opening and closing a trace, and what is known of the run as a whole. */
#include "library/trace.h"

#include <limits.h>
#include <sys/wait.h>

#include "library/guard.h"

enum { STATUS_BY_SIGNAL = 128 };

struct opening {
    const char *path;
    const char *const *program, *const *options;
    struct xputrace_trace *trace;
};

const char *xputrace_version(void)
{
    return XPUTRACE_VERSION;
}

const char *xputrace_error(void)
{
    return guard_error()->message;
}

static void open_source(void *context)
{
    struct opening *opening = context;
    struct xputrace_trace *trace = opening->trace = NEW(struct xputrace_trace);
    struct error error;
    char whole[PATH_MAX];
    /* The host may change its folder while the trace is open. */
    if (opening->path)
        trace->recording =
            recording_open(realpath(opening->path, whole) ? whole : opening->path, &error);
    else
        trace->recording =
            recorder_start(&trace->recorder, opening->program, opening->options, &error);
    if (!trace->recording)
        *guard_error() = error;
}

static struct xputrace_trace *open_trace(struct opening opening, bool follows)
{
    if (!guard_run(open_source, &opening) || !opening.trace->recording) {
        xputrace_close(opening.trace);
        return NULL;
    }
    opening.trace->follows = follows;
    return opening.trace;
}

xputrace_trace *xputrace_open(const char *path, unsigned flags)
{
    if (!path)
        error_set(guard_error(), "there is no path to open");
    else if (flags & ~XPUTRACE_FOLLOW)
        error_set(guard_error(), "this libxputrace has no flag %#x", flags & ~XPUTRACE_FOLLOW);
    else
        return open_trace((struct opening){.path = path}, flags & XPUTRACE_FOLLOW);
    return NULL;
}

xputrace_trace *xputrace_start(const char *const *program, const char *const *options)
{
    return open_trace((struct opening){.program = program, .options = options}, true);
}

static void close_source(void *context)
{
    struct xputrace_trace *trace = context;
    recorder_finish(&trace->recorder);
    if (trace->is_broken)
        return;
    if (trace->places)
        places_free(trace->places);
    if (trace->filter)
        frame_filter_free(trace->filter);
    recording_close(trace->recording);
}

void xputrace_close(xputrace_trace *trace)
{
    if (!trace)
        return;
    guard_run(close_source, trace);
    ARRAY_FREE(trace->scratch);
    free(trace->warnings);
    free(trace);
}

static const struct launch_page *first_launch(const struct xputrace_trace *trace)
{
    return trace && !trace->is_broken && trace->recording->launches.count
               ? &trace->recording->launches.items[0]->page
               : NULL;
}

int xputrace_program_pid(const xputrace_trace *trace)
{
    const struct launch_page *launch = first_launch(trace);
    return launch && launch->pid > 0 ? launch->pid : 0;
}

bool xputrace_program_status(const xputrace_trace *trace, int *status)
{
    const struct launch_page *launch = first_launch(trace);
    /* An .atp file does not say how its program ended. */
    if (!launch || launch->state != LAUNCH_ENDED || trace->recording->imported_into)
        return false;
    int ending = launch->wait_status;
    if (status)
        *status = WIFSIGNALED(ending) ? STATUS_BY_SIGNAL + WTERMSIG(ending) : WEXITSTATUS(ending);
    return true;
}

bool xputrace_is_complete(const xputrace_trace *trace)
{
    return trace && trace->is_complete;
}

const char *xputrace_warnings(const xputrace_trace *trace)
{
    return trace ? trace->warnings : NULL;
}
