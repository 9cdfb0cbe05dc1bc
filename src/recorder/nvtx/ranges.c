#include "recorder/nvtx/ranges.h"

#include <fnmatch.h>

#include "nvtx_hooks.h"
#include "recorder/nvtx/names.h"

/* Any thread may end a started range, so its id carries what that must know. */
#define ID_IS_SKIPPED (UINT64_C(1) << 62)
#define ID_CAPTURES (UINT64_C(1) << 61)

static bool is_capture_range(const char *given)
{
    const char *pattern = settings.launch->capture_range;
    if (!*pattern || strcmp(pattern, WINDOW_PROFILER_RANGE) == 0)
        return false;
    struct name_buffer buffer;
    const char *name = name_copy(&buffer, given);
    int saved = errno;
    bool matches = strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
    errno = saved;
    return matches;
}

/* The domain's, or else a free one. NULL if the thread has ranges open in too many. */
static struct range_stack *stack_of(const char *domain)
{
    struct recorded_thread *thread = thread_own();
    struct range_stack *free = NULL;
    for (size_t i = 0; thread && i < THREAD_RANGE_STACKS; i++) {
        struct range_stack *stack = &thread->ranges[i];
        if (stack->depth && stack->domain == domain)
            return stack;
        if (!stack->depth && !free)
            free = stack;
    }
    return free;
}

void range_push(const char *domain, const char *name)
{
    struct range_stack *stack = stack_of(domain);
    if (stack) {
        stack->domain = domain;
        stack->depth++;
    }
    if (stack && !stack->capturing_depth && is_capture_range(name)) {
        stack->capturing_depth = stack->depth;
        window_count_range(1);
    }
    bool is_admitted = window_admits();
    if (stack)
        stack->skipped = stack->skipped << 1 | !is_admitted;
    if (is_admitted)
        nvtx_note_push(name, domain);
}

void range_pop(const char *domain)
{
    struct range_stack *stack = stack_of(domain);
    bool is_known = stack && stack->depth;
    if (is_known ? !(stack->skipped & 1) : window_admits())
        nvtx_note_pop(domain);
    if (!is_known)
        return;
    stack->skipped >>= 1;
    if (stack->depth-- == stack->capturing_depth) {
        stack->capturing_depth = 0;
        window_count_range(-1);
    }
}

uint64_t range_start(const char *domain, const char *name)
{
    static uint64_t last_id;
    uint64_t id = __atomic_add_fetch(&last_id, 1, __ATOMIC_RELAXED);
    bool captures = is_capture_range(name);
    if (captures)
        window_count_range(1);
    bool is_admitted = window_admits();
    if (is_admitted)
        nvtx_note_start(name, domain, id);
    return id | (captures ? ID_CAPTURES : 0) | (is_admitted ? 0 : ID_IS_SKIPPED);
}

void range_end(uint64_t id)
{
    if (!(id & ID_IS_SKIPPED))
        nvtx_note_end(id & ~ID_CAPTURES);
    if (id & ID_CAPTURES)
        window_count_range(-1);
}
