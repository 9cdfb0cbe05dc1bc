/* A rule of one's own: finds launches that give one piece of memory to two arguments of a kernel,
 * which is a fault if they are `restrict`. It knows no API's names, so it works on all.
 *
 *   xputrace record --stacks=commands -- ./app
 *   ./analyzer xputrace.data */
#include <stdio.h>
#include <xputrace.h>

struct totals {
    unsigned long launches, aliases;
};

/* Its handle or address; 0 if the argument is no memory. */
static uint64_t memory_of(const xputrace_value *arguments, size_t index)
{
    const xputrace_value *value = xputrace_value_item(arguments, index);
    xputrace_object_kind kind = xputrace_object_get_kind(xputrace_value_object(value));
    return kind == XPUTRACE_OBJECT_MEMORY ? xputrace_value_number(value) : 0;
}

static bool analyze(const xputrace_event *event, void *data)
{
    struct totals *totals = data;
    const xputrace_object *kernel = xputrace_event_kernel(event);
    if (xputrace_event_get_kind(event) == XPUTRACE_EVENT_RUN_END)
        printf("%lu launches, %lu aliases\n", totals->launches, totals->aliases);
    if (xputrace_event_get_kind(event) != XPUTRACE_EVENT_CALL_BEGIN || !kernel ||
        xputrace_event_is_beneath(event))
        return true;
    totals->launches++;
    const xputrace_value *arguments = xputrace_object_arguments(kernel);
    for (size_t second = 0; second < xputrace_value_count(arguments); second++) {
        uint64_t memory = memory_of(arguments, second);
        for (size_t first = 0; memory && first < second; first++) {
            if (memory_of(arguments, first) != memory)
                continue;
            const xputrace_frame *at = xputrace_event_location(event);
            const char *file = xputrace_frame_file(at), *name = xputrace_object_name(kernel);
            printf("%s:%u: arguments %zu and %zu of %s are the same memory\n", file ? file : "?",
                   xputrace_frame_line(at), first, second, name ? name : "a kernel");
            totals->aliases++;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    struct totals totals = {0, 0};
    xputrace_trace *trace = xputrace_open(argc > 1 ? argv[1] : "xputrace.data", XPUTRACE_FOLLOW);
    bool walked = trace && xputrace_walk(trace, analyze, &totals);
    if (!walked)
        fprintf(stderr, "analyzer: %s\n", xputrace_error());
    else if (xputrace_warnings(trace))
        fputs(xputrace_warnings(trace), stderr);
    xputrace_close(trace);
    return walked ? totals.aliases > 0 : 2;
}
