#include "recorder/window.h"

#include "recorder/earlier.h"

THREAD_LOCAL unsigned window_skipping;
/* A bit for each open span, innermost lowest: whether its beginning was skipped. */
static THREAD_LOCAL uint64_t skipped_spans;

/* A forked child finds it zero, and so is in none of its parent's ranges. */
static struct {
    pthread_mutex_t lock;
    uint32_t ranges;
    bool is_outside; /* it has missed a call, and recorded none since */
} * state;

__attribute__((constructor)) static void make_state(void)
{
    int saved = errno;
    state = storage_pages_until_fork(sizeof *state);
    errno = saved;
}

/* A signal handler's calls are skipped meanwhile, and so never wait for the lock. */
static void lock(void)
{
    window_skipping++;
    pthread_mutex_lock(&state->lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&state->lock);
    window_skipping--;
}

/* With the lock. */
static void mark(bool is_outside)
{
    if (!is_outside) {
        record_gap();
        earlier_tell_again();
    }
    state->is_outside = is_outside;
    /* Acquire, paired with the release in make_files. */
    struct control_page *control = __atomic_load_n(&process->control, __ATOMIC_ACQUIRE);
    if (!control)
        return;
    control->is_outside_window = is_outside;
    __atomic_fetch_or(&control->flags, PROCESS_LEFT_CALLS_OUT, __ATOMIC_RELAXED);
}

/* Returns whether the window is open, and keeps that in the thread. */
static bool look(struct recorded_thread *thread, bool has_missed_call)
{
    struct launch_page *launch = settings.launch;
    int saved = errno;
    lock();
    uint32_t word = window_word(launch);
    bool is_open = !(word & WINDOW_CLOSED) && (state->ranges || !launch->capture_range[0]);
    if (is_open && !window_end(launch))
        window_start_duration(launch, clock_nanoseconds(CLOCK_MONOTONIC));
    if (is_open ? state->is_outside || has_missed_call : !state->is_outside)
        mark(!is_open);
    *(is_open ? &thread->open_window : &thread->closed_window) = word;
    unlock();
    errno = saved;
    return is_open;
}

static bool is_closed(void)
{
    struct launch_page *launch = settings.launch;
    /* The coarse clock is cheaper, and never ahead. */
    if (window_word(launch) & WINDOW_DELAYED)
        window_follow_clock(launch, clock_nanoseconds(CLOCK_MONOTONIC_COARSE));
    if (window_word(launch) == this_thread->closed_window)
        return true;
    struct recorded_thread *thread = state ? thread_own() : NULL;
    return thread && !look(thread, false);
}

bool window_skips_slowly(void)
{
    if (!window_skipping && (record_nesting || !is_closed()))
        return false;
    window_skipping++;
    return true;
}

/* What was skipped may have run on into the window, and made an object there. */
static void end_skipped(void)
{
    if (window_word(settings.launch) != this_thread->closed_window && thread_own())
        look(this_thread, true);
}

void window_leave(void)
{
    if (window_skipping && !--window_skipping)
        end_skipped();
}

void window_leave_all(void)
{
    window_skipping = window_skipping > 0;
    window_leave();
}

/* Calls in a skipped span are not skipped with it, since after an exception it has no end. */
bool window_admits_beginning(void)
{
    bool is_admitted = window_admits();
    skipped_spans = skipped_spans << 1 | !is_admitted;
    return is_admitted;
}

bool window_admits_end(void)
{
    bool was_skipped = skipped_spans & 1;
    skipped_spans >>= 1;
    if (was_skipped && !window_skipping)
        end_skipped();
    return !was_skipped;
}

/* `ranges` is added to the open ones if `adds`, and else replaces them. */
static void set_ranges(int ranges, bool adds)
{
    if (!state)
        return;
    lock();
    bool was_open = state->ranges;
    ranges += adds ? (int)state->ranges : 0;
    state->ranges = ranges > 0 ? ranges : 0;
    if (was_open != (ranges > 0))
        window_change(settings.launch, 0, 0, 0);
    unlock();
}

void window_count_range(int change)
{
    set_ranges(change, true);
}

void window_follow_profiler(bool is_started)
{
    if (strcmp(settings.launch->capture_range, WINDOW_PROFILER_RANGE) != 0)
        return;
    set_ranges(is_started, false);
    /* The duration counts from here, and not from the next call. */
    if (is_started)
        window_admits();
}

void window_check_duration(void)
{
    if (window_end(settings.launch))
        window_follow_clock(settings.launch, clock_nanoseconds(CLOCK_MONOTONIC));
}
