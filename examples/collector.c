/* Runs a program, and prints the begin and the end of each of its GPU calls.
 *
 *   cc collector.c $(pkg-config --cflags --libs xputrace) -o collector
 *   ./collector ./app input.dat */
#include <stdio.h>
#include <xputrace.h>

static bool print(const xputrace_event *event, void *out)
{
    xputrace_event_kind kind = xputrace_event_get_kind(event);
    if (kind != XPUTRACE_EVENT_CALL_BEGIN && kind != XPUTRACE_EVENT_CALL_END)
        return true;
    const char *name = xputrace_event_name(event);
    const char *arguments = xputrace_value_text(xputrace_event_arguments(event));
    const char *result = xputrace_value_text(xputrace_event_result(event));
    fprintf(out, "%.6f [%d] %*s", (double)xputrace_event_time(event) / 1e9,
            xputrace_event_tid(event), 2 * (int)xputrace_event_depth(event), "");
    if (kind == XPUTRACE_EVENT_CALL_BEGIN)
        fprintf(out, "begin %s%s\n", name, arguments ? arguments : "");
    else if (!xputrace_event_returned(event))
        fprintf(out, "end %s, which never returned\n", name);
    else
        fprintf(out, "end %s = %s\n", name, result ? result : "void");
    return !ferror(out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: collector PROGRAM [ARGS...]\n", stderr);
        return 2;
    }
    /* The program has the standard output, and whole lines do not mix with its own. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    const char *options[] = {"--no-fold", NULL};
    xputrace_trace *trace = xputrace_start((const char *const *)argv + 1, options);
    int status = 1;
    if (!trace || !xputrace_walk(trace, print, stderr))
        fprintf(stderr, "collector: %s\n", xputrace_error());
    else
        xputrace_program_status(trace, &status);
    xputrace_close(trace);
    return status;
}
