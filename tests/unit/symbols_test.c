/* The resolver, on fixtures that print what it should find (see fixtures/probe.h). */
#include "symbols/symbols.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "symbols/source_path.h"
#include "unit.h"

struct probe {
    uint64_t offset;
    char module[4096];
    char expected[256];
};

static struct frame_filter *filter;
static struct symbols *symbols;

static int set_up(void **state)
{
    (void)state;
    filter = frame_filter_new();
    symbols = symbols_new(filter);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    symbols_free(symbols);
    frame_filter_free(filter);
    return 0;
}

static void check_program(const char *path, void (*check)(const struct probe *))
{
    char *command = memory_format("'%s'", path);
    FILE *output = popen(command, "r");
    assert_non_null(output);
    struct probe probe;
    size_t count = 0;
    for (; fscanf(output, "%zu\t%4095[^\t]\t%255[^\n]", &probe.offset, probe.module,
                  probe.expected) == 3;
         count++)
        check(&probe);
    assert_int_equal(pclose(output), 0);
    assert_true(count >= 3);
    free(command);
}

static void check_programs(const char *pattern, void (*check)(const struct probe *))
{
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_program(found.gl_pathv[i], check);
    globfree(&found);
}

static void check_lines(const struct probe *probe)
{
    size_t count;
    const struct frame *frames =
        symbols_resolve(symbols, probe->module, NULL, 0, probe->offset, &count);
    char actual[1024] = "";
    for (size_t i = 0; i < count; i++)
        snprintf(actual + strlen(actual), sizeof actual - strlen(actual), "%s@%u;",
                 frames[i].function ? frames[i].function : "?", frames[i].line);
    if (strcmp(actual, probe->expected) != 0)
        fail_msg("%s: %s instead of %s", probe->module, actual, probe->expected);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(frames[i].inlined, i + 1 < count);
        assert_int_equal(frames[i].owner, FRAME_USER);
        assert_non_null(strstr(frames[i].file, "/tests/unit/fixtures/calls.c"));
        assert_true(frames[i].file[0] == '/' && !strstr(frames[i].file, "/../"));
        assert_int_equal(access(frames[i].file, R_OK), 0);
    }
}

static void finds_lines_however_the_program_was_built(void **state)
{
    (void)state;
    check_programs(FIXTURES "/lines-*", check_lines);
}

static const struct frame *resolve_without_lines(const struct probe *probe)
{
    size_t count;
    const struct frame *frame =
        symbols_resolve(symbols, probe->module, NULL, 0, probe->offset, &count);
    assert_int_equal(count, 1);
    assert_null(frame->file);
    assert_int_equal(symbols_module_state(symbols, probe->module, NULL, 0), MODULE_NO_LINES);
    return frame;
}

static void check_outermost_name(const struct probe *probe)
{
    const char *end = strrchr(probe->expected, '@');
    const char *separator = memrchr(probe->expected, ';', end - probe->expected);
    const char *start = separator ? separator + 1 : probe->expected;
    char *expected = memory_copy(start, end - start);
    assert_string_equal(resolve_without_lines(probe)->function, expected);
    free(expected);
}

static void names_functions_without_debug_information(void **state)
{
    (void)state;
    check_programs(FIXTURES "/names-*", check_outermost_name);
}

static void check_exported_name(const struct probe *probe)
{
    if (strstr(probe->expected, "outer@"))
        assert_null(resolve_without_lines(probe)->function);
    else
        check_outermost_name(probe);
}

static void does_not_take_a_neighbours_name(void **state)
{
    (void)state;
    check_program(FIXTURES "/stripped", check_exported_name);
}

static void check_build_ids(const struct probe *probe)
{
    static const uint8_t right[] = {1, 2, 3, 4}, wrong[] = {1, 2, 3, 5};
    size_t count;
    const char *path = probe->module;
    const struct frame *frame = symbols_resolve(symbols, path, right, 4, probe->offset, &count);
    assert_int_not_equal(frame->line, 0);
    assert_ptr_equal(symbols_resolve(symbols, path, right, 4, probe->offset, &count), frame);
    assert_int_equal(symbols_module_state(symbols, path, right, 4), MODULE_HAS_LINES);

    frame = symbols_resolve(symbols, path, wrong, 4, probe->offset, &count);
    assert_true(count == 1 && !frame->function && !frame->file);
    assert_string_equal(frame->module, "known-build-id");
    assert_int_equal(frame->offset, probe->offset);
    assert_int_equal(symbols_module_state(symbols, path, wrong, 4), MODULE_REBUILT);
}

static void does_not_trust_a_rebuilt_file(void **state)
{
    (void)state;
    check_program(FIXTURES "/known-build-id", check_build_ids);
}

static void check_unusable(const char *path, enum module_state expected)
{
    size_t count;
    const struct frame *frame = symbols_resolve(symbols, path, NULL, 0, 0x1234, &count);
    assert_true(count == 1 && !frame->function && !frame->file && frame->offset == 0x1234);
    assert_int_equal(symbols_module_state(symbols, path, NULL, 0), expected);
}

static void says_why_a_file_is_of_no_use(void **state)
{
    (void)state;
    mkfifo(FIXTURES "/pipe", 0600);
    check_unusable(FIXTURES "/pipe", MODULE_UNREADABLE);
    unlink(FIXTURES "/pipe");
    check_unusable(FIXTURES, MODULE_UNREADABLE);
    check_unusable(FIXTURES "/cmake_install.cmake", MODULE_UNREADABLE);
    check_unusable(FIXTURES "/gone", MODULE_MISSING);
    check_unusable(NULL, MODULE_MISSING);
}

static void opens_more_modules_than_it_has_descriptors(void **state)
{
    (void)state;
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, limit.rlim_max});
    /* Each spelling of the path is a module of its own. */
    char slashes[300] = "";
    for (size_t i = 0; i + 1 < sizeof slashes; i++) {
        slashes[i] = '/';
        char *path = memory_format(FIXTURES "%slines-g++-debuglink", slashes);
        assert_int_equal(symbols_module_state(symbols, path, NULL, 0), MODULE_HAS_LINES);
        free(path);
    }
    setrlimit(RLIMIT_NOFILE, &limit);
}

/* Distributions' debug packages, such as Debian's libc6-dbg, are laid out so. */
static void finds_a_debug_file_by_build_id(void **state)
{
    (void)state;
    Dl_info libc;
    void *function = dlsym(RTLD_DEFAULT, "gnu_get_libc_version");
    assert_true(dladdr(function, &libc));
    if (access("/usr/share/doc/libc6-dbg", F_OK) != 0)
        skip();
    frame_filter_own(filter, "libc.so*");
    size_t count;
    uint64_t offset = (char *)function - (char *)libc.dli_fbase + 1;
    const struct frame *frame = symbols_resolve(symbols, libc.dli_fname, NULL, 0, offset, &count);
    assert_string_equal(frame->file, "csu/version.c");
}

static void normalises_paths(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"/a/build", "../src/./b.c", "/a/src/b.c"},
        {"/a", "/x//y/../z.h", "/x/z.h"},
        {"/", "../../b.c", "/b.c"},
        {"./a", "./a/b.c", "a/b.c"},
        {"a", "../../b.c", "../b.c"},
        {NULL, "b.c", "b.c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *path = source_path_join(cases[i][0], cases[i][1]);
        assert_string_equal(path, cases[i][2]);
        free(path);
    }
}

#define WITH_SYMBOLS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SYMBOLS(finds_lines_however_the_program_was_built),
        WITH_SYMBOLS(names_functions_without_debug_information),
        WITH_SYMBOLS(does_not_take_a_neighbours_name),
        WITH_SYMBOLS(does_not_trust_a_rebuilt_file),
        WITH_SYMBOLS(says_why_a_file_is_of_no_use),
        WITH_SYMBOLS(opens_more_modules_than_it_has_descriptors),
        WITH_SYMBOLS(finds_a_debug_file_by_build_id),
        cmocka_unit_test(normalises_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
