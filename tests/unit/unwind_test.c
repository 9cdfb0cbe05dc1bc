/* The stack walker, against glibc's backtrace(). */
#include "recorder/unwind/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "unit.h"

#define NOT_INLINED __attribute__((noinline))

enum { CAPACITY = 64 };

typedef void call_back_function(void (*callback)(void));

static _Thread_local struct readable_pages pages;
/* What the thread's last walk found, and what glibc found there. */
static _Thread_local struct {
    uintptr_t frames[CAPACITY];
    void *expected[CAPACITY];
    size_t count, expected_count;
    bool complete;
} last;

static NOT_INLINED void walk(void)
{
    last.count = unwind_stack(&pages, last.frames, CAPACITY, &last.complete);
}

static NOT_INLINED void walk_both_ways(void)
{
    last.count = unwind_stack(&pages, last.frames, CAPACITY, &last.complete);
    last.expected_count = backtrace(last.expected, CAPACITY);
}

/* The first frames are two different calls, and a sanitizer's backtrace() adds its own before. */
static size_t count_differences(void)
{
    if (!last.complete || last.count < 2 || last.expected_count - last.count > 1)
        return CAPACITY;
    void **expected = last.expected + (last.expected_count - last.count);
    size_t differences = 0;
    for (size_t i = 1; i < last.count; i++)
        differences += last.frames[i] != (uintptr_t)expected[i];
    return differences;
}

static call_back_function *load(const char *path, void **library)
{
    *library = dlopen(path, RTLD_NOW);
    assert_non_null(*library);
    return dlsym(*library, "call_back");
}

static void with_every_shape(void (*try)(call_back_function *call_back, const char *path))
{
    glob_t found;
    assert_int_equal(glob(FIXTURES "/frames-*.so", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        void *library;
        try(load(found.gl_pathv[i], &library), found.gl_pathv[i]);
    }
    globfree(&found);
}

static void try_walking(call_back_function *call_back, const char *path)
{
    for (int cached = 0; cached < 2; cached++) {
        call_back(walk_both_ways);
        if (count_differences() != 0)
            fail_msg("%s: %zu frames of %zu", path, last.count, last.expected_count);
    }
}

static void walks_every_shape_of_frame(void **state)
{
    (void)state;
    with_every_shape(try_walking);
}

static int compare_and_walk(const void *left, const void *right)
{
    walk_both_ways();
    assert_int_equal(count_differences(), 0);
    return *(const int *)left - *(const int *)right;
}

static void walks_through_libc(void **state)
{
    (void)state;
    int numbers[] = {5, 3, 8, 1, 9, 2, 7};
    qsort(numbers, COUNT_OF(numbers), sizeof *numbers, compare_and_walk);
}

static void stops_at_its_capacity(void **state)
{
    (void)state;
    uintptr_t frames[CAPACITY];
    bool complete;
    size_t depth = unwind_stack(&pages, frames, CAPACITY, &complete);
    for (size_t capacity = 0; capacity <= depth; capacity++) {
        frames[capacity] = 1;
        assert_int_equal(unwind_stack(&pages, frames, capacity, &complete), capacity);
        assert_int_equal(complete, capacity == depth);
        assert_int_equal(frames[capacity], 1);
    }
}

static void *walk_many_times(void *call_back)
{
    uintptr_t differences = 0;
    for (int i = 0; i < 500; i++) {
        ((call_back_function *)call_back)(walk_both_ways);
        differences += count_differences();
    }
    return (void *)differences;
}

static void serves_threads_and_forked_children_at_once(void **state)
{
    (void)state;
    void *library, *differences;
    void *call_back = load(FIXTURES "/frames-gcc-O2.so", &library);
    pthread_t threads[8];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, walk_many_times, call_back), 0);
    pid_t child = fork();
    if (child == 0) {
        walk();
        _exit(!last.complete);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], &differences);
        assert_null(differences);
    }
}

static void handle_signal(int number)
{
    (void)number;
    walk_both_ways();
}

static void walks_out_of_a_signal_handler(void **state)
{
    (void)state;
    static char other_stack[1 << 17];
    stack_t old_stack;
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, &old_stack);
    const int flags[] = {0, SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct sigaction action = {.sa_handler = handle_signal, .sa_flags = flags[i]};
        sigaction(SIGUSR1, &action, NULL);
        raise(SIGUSR1);
        /* The interrupted address, to which the walker adds one. */
        assert_int_equal(count_differences(), 1);
    }
    sigaltstack(&old_stack, NULL);
}

static void ends_at_code_without_tables(void **state)
{
    (void)state;
    void *library;
    call_back_function *call_back = load(FIXTURES "/no-tables.so", &library);
    for (int cached = 0; cached < 2; cached++) {
        call_back(walk);
        assert_int_equal(last.count, 2);
        assert_false(last.complete);
    }
}

static void notices_another_library_at_the_same_address(void **state)
{
    (void)state;
    void *library;
    load(FIXTURES "/small-frame.so", &library)(walk_both_ways);
    uintptr_t address = last.frames[1];
    dlclose(library);
    load(FIXTURES "/large-frame.so", &library)(walk_both_ways);
    assert_int_equal(count_differences(), 0);
    if (last.frames[1] != address)
        skip();
}

/* Walks with the words from this frame's saved frame pointer upwards drawn from `junk`. */
__attribute__((no_sanitize_address)) static NOT_INLINED void walk_over(const uintptr_t *junk,
                                                                       size_t junk_count)
{
    /* Static, because on AArch64 this frame's own variables lie among those words. */
    static uintptr_t saved[32], drawn[COUNT_OF(saved)];
    static volatile uintptr_t *stack;
    static size_t i;
    for (i = 0; i < COUNT_OF(saved); i++)
        drawn[i] = junk[(size_t)random() % junk_count];
    stack = __builtin_frame_address(0);
    for (i = 0; i < COUNT_OF(saved); i++) {
        saved[i] = stack[i];
        stack[i] = drawn[i];
    }
    walk();
    for (i = 0; i < COUNT_OF(saved); i++)
        stack[i] = saved[i];
}

static void survives_a_damaged_stack_and_keeps_errno(void **state)
{
    (void)state;
    void *library;
    load(FIXTURES "/frames-gcc-O2.so", &library)(walk);
    char *forbidden = mmap(NULL, READABLE_PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* Real return addresses, so that the walk goes on to use the bad frame pointers. */
    uintptr_t junk[14] = {0, 1, -8, (uintptr_t)forbidden, (uintptr_t)junk, (uintptr_t)junk + 3};
    memcpy(junk + 6, last.frames, 8 * sizeof *junk);
    for (int i = 0; i < 20000; i++) {
        errno = EDOM;
        walk_over(junk, COUNT_OF(junk));
        assert_int_equal(errno, EDOM);
        assert_in_range(last.count, 2, CAPACITY);
    }
    walk_both_ways();
    assert_int_equal(count_differences(), 0);
}

static struct trails trails;
static size_t walks, recalls;

/* Stands for the stack without its first frame, which is the call in `recall`. */
static uint32_t number_frames(void *frames, size_t count, bool complete)
{
    walks++;
    return hash_bytes(complete, (uintptr_t *)frames + 1, (count - 1) * sizeof(uintptr_t)) | 1;
}

static NOT_INLINED void recall(void)
{
    uint32_t number =
        unwind_number(&pages, &trails, last.frames, CAPACITY, number_frames, last.frames);
    last.count = unwind_stack(&pages, last.frames, CAPACITY, &last.complete);
    assert_int_equal(number, number_frames(last.frames, last.count, last.complete));
    walks--;
    recalls++;
}

static void try_recalling(call_back_function *call_back, const char *path)
{
    walks = recalls = 0;
    while (recalls < 100)
        call_back(recall);
    if (!walks || walks > 10)
        fail_msg("%s: %zu walks", path, walks);
}

static void walks_a_known_stack_only_once(void **state)
{
    (void)state;
    with_every_shape(try_recalling);
}

/* What follows each call in `descend` differs, so the compiler cannot merge them. */
static volatile int turns;

/* Each path is another stack of the same size. Padding moves the frames but not their sum, and
 * leaves the words of earlier stacks lying in between. */
static NOT_INLINED void descend(unsigned path, unsigned depth, size_t padding)
{
    size_t own = depth ? (size_t)random() % (padding + 1) : padding;
    char *volatile pad = alloca(16 * own + 1);
    (void)pad;
    if (!depth) {
        recall();
        turns = 0;
    } else if (path & 1) {
        descend(path >> 1, depth - 1, padding - own);
        turns = 1;
    } else {
        descend(path >> 1, depth - 1, padding - own);
        turns += 2;
    }
}

static void tells_stacks_with_the_same_start_apart(void **state)
{
    (void)state;
    walks = recalls = 0;
    for (int i = 0; i < 50000; i++)
        descend(random(), 1 + i % 8, i % 7);
    assert_in_range(walks, TRAIL_ROOM / sizeof(struct trail_step), recalls * 9 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_every_shape_of_frame),
        cmocka_unit_test(walks_through_libc),
        cmocka_unit_test(stops_at_its_capacity),
        cmocka_unit_test(serves_threads_and_forked_children_at_once),
        cmocka_unit_test(walks_out_of_a_signal_handler),
        cmocka_unit_test(ends_at_code_without_tables),
        cmocka_unit_test(notices_another_library_at_the_same_address),
        cmocka_unit_test(survives_a_damaged_stack_and_keeps_errno),
        cmocka_unit_test(walks_a_known_stack_only_once),
        cmocka_unit_test(tells_stacks_with_the_same_start_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
