// A C++ host of libxputrace, which prints all that each event tells as a line of JSON.
//
//   library_host open|follow|stop|starve PATH
//   library_host start [OPTION...] -- PROGRAM [ARGS...]
#include <xputrace.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

// The allocation that fails, counted down; glibc lets a program replace these functions.
static long fuse;
extern "C" void *__libc_calloc(size_t, size_t);
extern "C" void *calloc(size_t count, size_t size)
{
    return fuse && !--fuse ? nullptr : __libc_calloc(count, size);
}

// Only the library's own calls fail, since other libraries have their own ways with a failure.
extern "C" void *__libc_malloc(size_t);
extern "C" void *malloc(size_t size)
{
    Dl_info caller;
    bool is_own = fuse && dladdr(__builtin_return_address(0), &caller) &&
                  strstr(caller.dli_fname, "libxputrace");
    return is_own && !--fuse ? nullptr : __libc_malloc(size);
}

static FILE *out = stdout;

static void print_bytes(const char *key, const char *data, size_t size)
{
    if (!data)
        return;
    fprintf(out, ", \"%s\": \"", key);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = data[i];
        fprintf(out, byte < ' ' || byte > '~' || strchr("\"\\", byte) ? "\\u%04x" : "%c", byte);
    }
    fputc('"', out);
}

static void print_text(const char *key, const char *text)
{
    print_bytes(key, text, text ? strlen(text) : 0);
}

static void print_frame(const char *key, const xputrace_frame *frame)
{
    if (!frame)
        return;
    fprintf(out, ", \"%s\": {\"line\": %u, \"offset\": %lu", key, xputrace_frame_line(frame),
            xputrace_frame_offset(frame));
    print_text("file", xputrace_frame_file(frame));
    print_text("function", xputrace_frame_function(frame));
    print_text("module", xputrace_frame_module(frame));
    fputc('}', out);
}

static void print_value(const char *before, const xputrace_value *value);

static void print_object(const char *key, const xputrace_object *object)
{
    if (!object)
        return;
    fprintf(out, ", \"%s\": {\"kind\": %d, \"number\": %lu, \"handle\": %lu, \"size\": %lu", key,
            xputrace_object_get_kind(object), xputrace_object_number(object),
            xputrace_object_handle(object), xputrace_object_size(object));
    fprintf(out, ", \"released\": %d", xputrace_object_is_released(object));
    print_text("noun", xputrace_object_noun(object));
    print_text("name", xputrace_object_name(object));
    print_frame("made", xputrace_object_location(object));
    print_value(", \"arguments\": ", xputrace_object_arguments(object));
    fputc('}', out);
}

static void print_value(const char *before, const xputrace_value *value)
{
    if (!value)
        return;
    size_t size;
    const char *data = xputrace_value_data(value, &size);
    fprintf(out, "%s{\"kind\": %d, \"number\": %lu, \"real\": \"%g\", \"cut\": %d", before,
            xputrace_value_get_kind(value), xputrace_value_number(value),
            xputrace_value_real(value), xputrace_value_is_cut(value));
    print_text("name", xputrace_value_name(value));
    print_text("text", xputrace_value_text(value));
    print_bytes("data", data, size);
    print_object("object", xputrace_value_object(value));
    fputs(", \"items\": [", out);
    for (size_t i = 0; i < xputrace_value_count(value); i++)
        print_value(i ? ", " : "", xputrace_value_item(value, i));
    fputs("]}", out);
}

// Asks everything of every kind of event, so that each lookup also meets what is absent.
static bool print_event(const xputrace_event *event, void *left)
{
    fprintf(out,
            "{\"kind\": %d, \"time\": %ld, \"duration\": %ld, \"pid\": %d, \"tid\": %d, "
            "\"sequence\": %lu, \"depth\": %u, \"beneath\": %d, \"returned\": %d, \"failed\": %d, "
            "\"bytes\": %lu",
            xputrace_event_get_kind(event), xputrace_event_time(event),
            xputrace_event_duration(event), xputrace_event_pid(event), xputrace_event_tid(event),
            xputrace_event_sequence(event), xputrace_event_depth(event),
            xputrace_event_is_beneath(event), xputrace_event_returned(event),
            xputrace_event_failed(event), xputrace_event_bytes(event));
    print_text("api", xputrace_event_api(event));
    print_text("name", xputrace_event_name(event));
    print_value(", \"arguments\": ", xputrace_event_arguments(event));
    print_value(", \"size\": ", xputrace_value_field(xputrace_event_arguments(event), "size"));
    print_value(", \"result\": ", xputrace_event_result(event));
    print_object("kernel", xputrace_event_kernel(event));
    print_object("queue", xputrace_event_queue(event));
    print_frame("location", xputrace_event_location(event));
    print_frame("innermost", xputrace_event_frame(event, 0));
    print_frame("beyond", xputrace_event_frame(event, 1000));
    fputs("}\n", out);
    if (xputrace_event_get_kind(event) == XPUTRACE_EVENT_IDLE)
        fflush(out);
    return !left || --*static_cast<int *>(left);
}

static int fail()
{
    fprintf(stderr, "host: %s\n", xputrace_error());
    return 1;
}

static int walk(xputrace_trace *trace, int *left)
{
    if (!trace || chdir("/") != 0 || !xputrace_walk(trace, print_event, left))
        return fail();
    int status = -1;
    xputrace_program_status(trace, &status);
    printf("{\"status\": %d, \"pid\": %d, \"complete\": %d", status, xputrace_program_pid(trace),
           xputrace_is_complete(trace));
    print_text("warnings", xputrace_warnings(trace));
    print_text("again", xputrace_walk(trace, print_event, nullptr) ? "" : xputrace_error());
    print_text("version", xputrace_version());
    puts("}");
    xputrace_close(trace);
    return 0;
}

// Fails ever later allocations, until a walk needs fewer. Prints what came of each.
static int starve(const char *path)
{
    out = fopen("/dev/null", "w");
    for (long allocation = 1, unburnt = 0; !unburnt; allocation += 1 + allocation / 3) {
        fuse = allocation;
        xputrace_trace *trace = xputrace_open(path, 0);
        bool walked = trace && xputrace_walk(trace, print_event, nullptr);
        unburnt = fuse;
        fuse = 0;
        printf("%s: %s\n", trace ? "walk" : "open", walked ? "whole" : xputrace_error());
        xputrace_close(trace);
    }
    return 0;
}

static int start(char **options)
{
    char **program = options;
    while (strcmp(*program, "--") != 0)
        program++;
    *program++ = nullptr;
    // Such a host has no child's status to wait for.
    signal(SIGCHLD, SIG_IGN);
    char **variables = environ;
    int free_descriptor = dup(0);
    close(free_descriptor);
    int status = walk(xputrace_start(program, options), nullptr);
    bool is_undisturbed = signal(SIGINT, SIG_DFL) == SIG_DFL &&
                          signal(SIGPIPE, SIG_DFL) == SIG_DFL &&
                          signal(SIGCHLD, SIG_DFL) == SIG_IGN && environ == variables &&
                          !getenv("OPENCL_LAYERS") && dup(0) == free_descriptor;
    return is_undisturbed ? status : 99;
}

int main(int, char **argv)
{
    int left = 10;
    if (strcmp(argv[1], "start") == 0)
        return start(argv + 2);
    if (strcmp(argv[1], "starve") == 0)
        return starve(argv[2]);
    unsigned flags = strcmp(argv[1], "open") == 0 ? 0 : XPUTRACE_FOLLOW;
    return walk(xputrace_open(argv[2], flags), strcmp(argv[1], "stop") == 0 ? &left : nullptr);
}
