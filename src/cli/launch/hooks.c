#include "cli/launch/hooks.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/list.h"
#include "cli/launch/libraries.h"
#include "cli/launch/xpti_route.h"
#include "gate/tls_room.h"

#define RECORDER_NAME "libxputrace-recorder.so"
#define GATE_NAME "libxputrace-gate.so"
#define NVTX_TOOL "NVTX_INJECTION64_PATH"

char *hooks_find_recorder(struct error *error)
{
    /* In the build folder, then in an installed tree. */
    static const char *const places[] = {"", "/../lib/xputrace"};
    char *self = realpath("/proc/self/exe", NULL), *found = NULL;
    if (self)
        *strrchr(self, '/') = '\0';
    for (size_t i = 0; self && !found && i < COUNT_OF(places); i++) {
        char *path = memory_format("%s%s/" RECORDER_NAME, self, places[i]);
        found = realpath(path, NULL);
        free(path);
    }
    if (!found) {
        error_set(error, "cannot find " RECORDER_NAME " in %s or in its ../lib/xputrace",
                  self ? self : "xputrace's folder");
    } else if (strchr(found, ':')) {
        error_set(error, "%s has a colon in its path, which OPENCL_LAYERS cannot hold; move it",
                  found);
        free(found);
        found = NULL;
    }
    free(self);
    return found;
}

/* Another xputrace may have started this one. Its recorder then serves, since two would clash. */
static bool has_recorder(const char *variable)
{
    const char *value = getenv(variable);
    return value && strstr(value, RECORDER_NAME);
}

static void add_to_list(const char *variable, char separator, const char *item)
{
    const char *old = getenv(variable);
    if (old && list_contains(old, separator, item))
        return;
    char *list = old && *old ? memory_format("%s%c%s", old, separator, item) : memory_string(item);
    setenv(variable, list, true);
    free(list);
}

static void set_if_empty(const char *variable, const char *value)
{
    const char *old = getenv(variable);
    if (!old || !*old)
        setenv(variable, value, true);
}

bool hooks_have_rival(void)
{
    const char *value = getenv(XPTI_DISPATCHER);
    return value && *value && !has_recorder(XPTI_DISPATCHER) && !xpti_user_has_framework();
}

static bool wants_xpti(const char *apis)
{
    return list_contains(apis, ',', "sycl") || list_contains(apis, ',', "ur");
}

static void open_gate(const char *recorder)
{
    const char *auditors = getenv("LD_AUDIT");
    if (auditors && strstr(auditors, GATE_NAME))
        return;
    char *gate = memory_format("%.*s" GATE_NAME, (int)(basename(recorder) - recorder), recorder);
    char *room = memory_format(TLS_TUNABLE "%zu", tls_reserve(getenv(TLS_VARIABLE)) + TLS_ROOM);
    add_to_list("LD_AUDIT", ':', gate);
    add_to_list(TLS_VARIABLE, ':', room);
    free(gate);
    free(room);
}

static bool lacks_functions(const char *recorder, const char *program)
{
    char *library = libraries_find_runtime(program, "libsycl.so", "libur_loader.so.0");
    bool lacks = library && xpti_asks_for_more(library, recorder);
    free(library);
    return lacks;
}

static void attach_xpti(const char *recorder, const char *program)
{
    if (has_recorder(XPTI_DISPATCHER) ||
        (has_recorder(XPTI_SUBSCRIBERS) && xpti_user_has_framework()))
        return;
    if (!xpti_user_has_framework() && !lacks_functions(recorder, program)) {
        setenv(XPTI_DISPATCHER, recorder, true);
        return;
    }
    set_if_empty(XPTI_DISPATCHER, XPTI_FRAMEWORK);
    set_if_empty(XPTI_SWITCH, "1");
    add_to_list(XPTI_SUBSCRIBERS, ',', recorder);
}

void hooks_set_environment(const char *recorder, const char *apis, const char *program)
{
    if (list_contains(apis, ',', "cuda") || list_contains(apis, ',', "level-zero"))
        open_gate(recorder);
    /* NVTX has room for one tool. */
    set_if_empty(NVTX_TOOL, recorder);
    /* The last layer is the nearest to the program. */
    if (list_contains(apis, ',', "opencl") && !has_recorder("OPENCL_LAYERS"))
        add_to_list("OPENCL_LAYERS", ':', recorder);
    if (!wants_xpti(apis) || hooks_have_rival())
        return;
    attach_xpti(recorder, program);
    if (list_contains(apis, ',', "ur"))
        add_to_list("UR_ENABLE_LAYERS", ';', "UR_LAYER_TRACING");
}

static bool file_mentions(const char *path, const char *word)
{
    enum { SIZE_LIMIT = 256 << 20 };
    struct error ignored;
    size_t size = 0;
    char *bytes = file_read(path, SIZE_LIMIT, &size, &ignored);
    bool mentions = bytes && memmem(bytes, size, word, strlen(word));
    free(bytes);
    return mentions;
}

static char *obstacle_in_library(const char *path, const char *apis)
{
    const char *name = basename(path);
    if (strstr(name, "libOpenCL") && list_contains(apis, ',', "opencl") &&
        !file_mentions(path, "OPENCL_LAYERS"))
        return memory_format("its OpenCL loader, %s, does not load layers; put ocl-icd 2.3 or "
                             "later, or Khronos's loader, first on LD_LIBRARY_PATH",
                             path);
    if (strstr(name, "libsycl.so") && wants_xpti(apis) && hooks_have_rival())
        return memory_string(XPTI_DISPATCHER
                             " names a tool that takes no subscribers, or " XPTI_SWITCH
                             " is off; unset it");
    return NULL;
}

static char *obstacle_in_libraries(const char *program, const char *apis)
{
    file_names libraries = libraries_list(program);
    char *obstacle = NULL;
    for (size_t i = 0; !obstacle && i < libraries.count; i++)
        obstacle = obstacle_in_library(libraries.items[i], apis);
    file_names_free(&libraries);
    return obstacle;
}

char *hooks_find_obstacle(const char *program, const char *apis, bool *hides_calls)
{
    *hides_calls = true;
    struct stat status;
    if (stat(program, &status) != 0)
        return NULL;
    if (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
        ((status.st_mode & S_ISGID) && status.st_gid != getgid()))
        return memory_string("it is set-user-ID or set-group-ID, and such a program loads no hook");
    if (!libraries_are_static(program))
        return obstacle_in_libraries(program, apis);
    *hides_calls =
        file_mentions(program, "clGetPlatformIDs") || file_mentions(program, "urLoaderInit");
    return memory_string("it is linked statically, and a hook needs the runtime's shared library");
}
