#include "recorder/opencl/timing.h"

#include <errno.h>

#include "base/hash.h"
#include "recorder/opencl/clock.h"
#include "recorder/opencl/layer.h"
#include "recorder/opencl/queues.h"

enum {
    WATCH_LIMIT = 1 << 18,
    BUCKETS = 1 << 14,
    DEVICE_LIMIT = 64,
    COMMANDS_PER_COLLECTION = 64,
    BATCH_LIMIT = 16,
    /* Bounds on the work that one call of the program's does for events that may not be done. */
    OUT_OF_ORDER_MISSES = 8,
    OTHER_QUEUES = 8,
    BURST_START = 32,
    STAMP_PERIOD = 16,
};

/* It is on its queue's list, or claimed: by one thread, or for the runtime's callback. */
struct watched {
    uint64_t event;
    struct known_queue *queue;
    uint64_t device;
    uint64_t sequence, entered, returned;
    uint32_t thread;
    uint32_t references; /* the program's */
    bool is_claimed, is_found;
    bool is_owned; /* the hook has a reference to release */
    bool is_lost;  /* the program released that one too */
    TAILQ_ENTRY(watched) by_queue;
    struct watched *next; /* in its bucket, or among the spare ones */
};

/* The runtime is never called with the lock held: it may run the program's callbacks, and those
 * may come here while it holds locks of its own. A forked child finds all of this zero. */
static struct watch {
    pthread_mutex_t lock;
    struct arena arena;
    struct watched *spare;
    uint32_t count, busy_count;
    TAILQ_HEAD(, known_queue) busy; /* those with a list that is not empty */
    struct {
        uint64_t device;
        struct opencl_clock clock;
    } clocks[DEVICE_LIMIT];
    struct watched *buckets[BUCKETS]; /* the events that the program knows */
} * watch;

typedef void event_callback(uint64_t event, int32_t state, void *data);

static struct {
    info_function *ask, *ask_time;
    int32_t (*retain)(uint64_t event), (*release)(uint64_t event);
    int32_t (*set_callback)(uint64_t event, int32_t state, event_callback *callback, void *data);
} runtime;

static void start_once(void)
{
    runtime.ask = layer_real("clGetEventInfo");
    runtime.ask_time = layer_real("clGetEventProfilingInfo");
    runtime.retain = layer_real("clRetainEvent");
    runtime.release = layer_real("clReleaseEvent");
    runtime.set_callback = layer_real("clSetEventCallback");
    if (!runtime.ask || !runtime.ask_time || !runtime.retain || !runtime.release ||
        !runtime.set_callback)
        table_notice("there are no OpenCL device times: the loader lacks the functions of events");
    else if (!(watch = storage_pages_until_fork(sizeof *watch)))
        table_notice("there are no OpenCL device times: no memory was left for them");
}

bool opencl_start_timing(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;
    pthread_once(&once, start_once);
    errno = saved;
    return watch != NULL;
}

static void lock(void)
{
    pthread_mutex_lock(&watch->lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&watch->lock);
}

/* With the lock, as all that follows until `ask_time`. Others read the counter without it. */
static uint32_t bump(uint32_t *counter, int by)
{
    __atomic_store_n(counter, *counter + by, __ATOMIC_RELAXED);
    return *counter;
}

static struct watched **place_of(uint64_t event)
{
    struct watched **place = &watch->buckets[hash_mix(0, event) % BUCKETS];
    while (*place && (*place)->event != event)
        place = &(*place)->next;
    return place;
}

static void stop_finding(struct watched *watched)
{
    if (watched->is_found)
        *place_of(watched->event) = watched->next;
    watched->is_found = false;
}

static void put_on_list(struct watched *watched, bool at_end)
{
    struct known_queue *queue = watched->queue;
    if (!queue->pending_count++) {
        if (bump(&watch->busy_count, 1) == 1)
            TAILQ_INIT(&watch->busy);
        TAILQ_INIT(&queue->pending);
        TAILQ_INSERT_TAIL(&watch->busy, queue, by_turn);
    }
    if (at_end)
        TAILQ_INSERT_TAIL(&queue->pending, watched, by_queue);
    else
        TAILQ_INSERT_HEAD(&queue->pending, watched, by_queue);
    watched->is_claimed = false;
}

/* NULL if there is none, or another thread has it. */
static struct watched *claim(struct watched *watched)
{
    if (!watched || watched->is_claimed)
        return NULL;
    struct known_queue *queue = watched->queue;
    TAILQ_REMOVE(&queue->pending, watched, by_queue);
    if (!--queue->pending_count) {
        TAILQ_REMOVE(&watch->busy, queue, by_turn);
        bump(&watch->busy_count, -1);
    }
    watched->is_claimed = true;
    return watched;
}

static struct opencl_clock *clock_of(uint64_t device)
{
    size_t i = 0;
    while (i + 1 < DEVICE_LIMIT && watch->clocks[i].device && watch->clocks[i].device != device)
        i++;
    if (watch->clocks[i].device != device)
        watch->clocks[i].clock.is_set = false;
    watch->clocks[i].device = device;
    return &watch->clocks[i].clock;
}

static bool ask_time(uint64_t event, uint32_t name, uint64_t *time)
{
    return runtime.ask_time(event, name, sizeof *time, time, NULL) == CL_SUCCESS;
}

/* What is kept of a claimed event when its watch ends. */
struct outcome {
    struct watched *watched;
    struct command_times times;
    uint64_t sequence, owned;
    uint32_t thread;
    bool has_times;
};

static void take_times(struct outcome *outcome, struct watched *watched, bool has_run)
{
    struct command_times *times = &outcome->times;
    *times = (struct command_times){.entered = watched->entered, .returned = watched->returned};
    outcome->watched = watched;
    outcome->has_times = has_run &&
                         ask_time(watched->event, CL_PROFILING_COMMAND_START, &times->begin) &&
                         ask_time(watched->event, CL_PROFILING_COMMAND_END, &times->end);
    if (outcome->has_times && times->returned)
        ask_time(watched->event, CL_PROFILING_COMMAND_QUEUED, &times->queued);
    if (times->queued)
        __atomic_store_n(&watched->queue->tells_queued, true, __ATOMIC_RELAXED);
}

/* With the lock. */
static void end_watch(struct outcome *outcome)
{
    struct watched *watched = outcome->watched;
    if (outcome->has_times)
        opencl_clock_convert(clock_of(watched->device), &outcome->times);
    stop_finding(watched);
    outcome->thread = watched->thread;
    outcome->sequence = watched->sequence;
    outcome->owned = watched->is_owned ? watched->event : 0;
    watched->next = watch->spare;
    watch->spare = watched;
    bump(&watch->count, -1);
}

static void finish_all(struct outcome *outcomes, size_t count)
{
    if (!count)
        return;
    lock();
    for (size_t i = 0; i < count; i++)
        end_watch(&outcomes[i]);
    unlock();
    for (const struct outcome *at = outcomes; at < outcomes + count; at++) {
        if (at->has_times)
            opencl_note_device_times(at->thread, at->sequence, at->times.begin, at->times.end);
        if (at->owned)
            runtime.release(at->owned);
    }
}

static void finish(struct watched *watched, bool has_run)
{
    struct outcome outcome;
    take_times(&outcome, watched, has_run);
    finish_all(&outcome, 1);
}

static void finish_in_callback(uint64_t event, int32_t state, void *watched)
{
    (void)event;
    int saved = errno;
    lock();
    bool is_lost = ((struct watched *)watched)->is_lost;
    unlock();
    finish(watched, state == CL_COMPLETE && !is_lost);
    errno = saved;
}

/* For a queue that the program has released: an event that is held keeps its queue and context
 * alive, and no further call need come. Callbacks are not used otherwise, since runtimes deliver
 * them late, from threads that they start for them. */
static void leave_to_callback(struct watched *watched)
{
    uint64_t event = watched->event;
    /* The callback may release it before this call returns. */
    runtime.retain(event);
    if (runtime.set_callback(event, CL_COMPLETE, finish_in_callback, watched) != CL_SUCCESS)
        finish(watched, false);
    runtime.release(event);
}

/* For a claimed event that is not known to be over. True if it is back on its list. */
static bool put_back(struct watched *watched)
{
    lock();
    bool is_lost = watched->is_lost;
    bool stays = !is_lost && __atomic_load_n(&watched->queue->references, __ATOMIC_RELAXED);
    if (stays)
        put_on_list(watched, watched->queue->is_out_of_order);
    unlock();
    if (is_lost)
        finish(watched, false);
    else if (!stays)
        leave_to_callback(watched);
    return stays;
}

/* Lets go of claimed events, which end in their order. False if one is back on its list. */
static bool look_at(struct watched **batch, size_t count)
{
    struct outcome outcomes[BATCH_LIMIT];
    size_t over = 0;
    for (; over < count; over++) {
        int32_t state = -1;
        runtime.ask(batch[over]->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                    NULL);
        if (state > (int32_t)CL_COMPLETE)
            break;
        take_times(&outcomes[over], batch[over], state == CL_COMPLETE);
    }
    bool is_any_back = false;
    while (count > over)
        is_any_back |= put_back(batch[--count]);
    finish_all(outcomes, over);
    return !is_any_back;
}

/* The oldest first. On an out-of-order queue, one that is not done goes to the back. On another
 * they are taken in growing batches, since threads contend for the lock. */
static void collect(struct known_queue *queue, uint32_t misses)
{
    int saved = errno;
    misses = queue->is_out_of_order ? misses : 1;
    for (uint32_t left = UINT32_MAX, size = 1; left && misses;) {
        struct watched *batch[BATCH_LIMIT];
        uint32_t count = 0;
        lock();
        left = left < queue->pending_count ? left : queue->pending_count;
        for (; left && count < size; left--)
            batch[count++] = claim(TAILQ_FIRST(&queue->pending));
        queue->since_collection = 0;
        unlock();
        misses -= !look_at(batch, count);
        size *= queue->is_out_of_order || size == BATCH_LIMIT ? 1 : 2;
    }
    errno = saved;
}

/* What was awaited may have waited for the work of other queues. They take turns. */
static void collect_others(uint32_t queues, uint32_t misses)
{
    for (; queues && __atomic_load_n(&watch->busy_count, __ATOMIC_RELAXED); queues--) {
        lock();
        queues = queues < watch->busy_count ? queues : watch->busy_count;
        struct known_queue *queue = queues ? TAILQ_FIRST(&watch->busy) : NULL;
        if (queue) {
            TAILQ_REMOVE(&watch->busy, queue, by_turn);
            TAILQ_INSERT_TAIL(&watch->busy, queue, by_turn);
        }
        unlock();
        if (!queue)
            break;
        collect(queue, misses);
    }
}

/* Returns its queue, or NULL if it is not watched. */
static struct known_queue *collect_event(uint64_t event)
{
    int saved = errno;
    lock();
    struct watched *watched = claim(*place_of(event));
    struct known_queue *queue = watched ? watched->queue : NULL;
    unlock();
    if (watched)
        look_at(&watched, 1);
    errno = saved;
    return queue;
}

static bool is_watching(void)
{
    return watch && __atomic_load_n(&watch->count, __ATOMIC_RELAXED);
}

/* What a command keeps in `local`. Until its entry, `sequence` only says whether it is timed; until
 * its return, `returned` only whether it is stamped. */
struct enqueuing {
    uint64_t own_event, sequence, entered, returned;
};

/* This thread's commands for one device within one step of the coarse clock, a few milliseconds. */
static THREAD_LOCAL struct {
    uint64_t device, coarse_time, stamp;
    uint32_t count;
} burst;

/* Whether the next command is to bound the difference between the clocks. They hardly drift apart
 * in a burst, and the stamps cost a fifth of all that a device time does. */
static bool is_stamp_due(void)
{
    uint64_t coarse_time = clock_nanoseconds(CLOCK_MONOTONIC_COARSE);
    burst.count = coarse_time == burst.coarse_time ? burst.count + 1 : 0;
    burst.coarse_time = coarse_time;
    return burst.count < BURST_START || burst.count % STAMP_PERIOD == 0;
}

void opencl_want_event(uint64_t *local, uint64_t queue, uint64_t *event)
{
    struct enqueuing *enqueuing = (struct enqueuing *)local;
    const struct known_queue *known = watch ? opencl_timed_queue(queue) : NULL;
    if (!known || !__atomic_load_n(&known->references, __ATOMIC_RELAXED))
        return;
    if (__atomic_load_n(&watch->count, __ATOMIC_RELAXED) >= WATCH_LIMIT) {
        table_notice("some OpenCL commands have no device times: too many were pending at once");
        return;
    }
    enqueuing->sequence = UINT64_MAX;
    /* Without the time at which it was queued, only a command's own stamp keeps it from seeming to
     * run before its call. */
    if (burst.device != known->device || !__atomic_load_n(&known->tells_queued, __ATOMIC_RELAXED))
        burst.coarse_time = 0;
    burst.device = known->device;
    if (!*event)
        *event = (uintptr_t)&enqueuing->own_event;
}

/* As late as can be: a stack or a new chunk may take long. */
struct record opencl_stamp_entry(struct record record, uint64_t *local)
{
    struct enqueuing *enqueuing = (struct enqueuing *)local;
    if (!enqueuing->sequence)
        return record;
    enqueuing->sequence = this_thread->entries;
    if ((enqueuing->returned = is_stamp_due()))
        burst.stamp = clock_nanoseconds(CLOCK_MONOTONIC);
    enqueuing->entered = burst.stamp;
    return record;
}

void opencl_stamp_return(uint64_t *local)
{
    struct enqueuing *enqueuing = (struct enqueuing *)local;
    if (enqueuing->returned)
        enqueuing->returned = clock_nanoseconds(CLOCK_MONOTONIC);
}

/* With the lock. False if there is no memory, or the event is watched already. */
static bool add(struct known_queue *queue, uint64_t event, const struct enqueuing *enqueuing)
{
    bool is_owned = enqueuing->own_event;
    struct watched *watched = watch->spare;
    if (!is_owned && *place_of(event))
        return false;
    if (watched)
        watch->spare = watched->next;
    else if (!(watched = arena_allocate(&watch->arena, sizeof *watched)))
        return false;
    watched->event = event;
    watched->queue = queue;
    watched->device = queue->device;
    watched->sequence = enqueuing->sequence;
    watched->entered = enqueuing->entered;
    watched->returned = enqueuing->returned;
    watched->thread = this_thread->number;
    watched->references = watched->is_found = !is_owned;
    watched->is_owned = is_owned;
    watched->is_lost = false;
    watched->next = NULL;
    if (!is_owned)
        *place_of(event) = watched;
    bump(&watch->count, 1);
    put_on_list(watched, true);
    return true;
}

void opencl_watch_event(const uint64_t *local, uint32_t status, uint64_t queue, uint64_t event,
                        uint64_t is_blocking)
{
    if (!watch)
        return;
    const struct enqueuing *enqueuing = (const struct enqueuing *)local;
    struct known_queue *known = status == CL_SUCCESS ? opencl_timed_queue(queue) : NULL;
    int saved = errno;
    bool is_added = false, is_due = is_blocking;
    if (known && enqueuing->entered && *(const uint64_t *)event) {
        lock();
        is_added = add(known, *(const uint64_t *)event, enqueuing);
        is_due |= ++known->since_collection >= COMMANDS_PER_COLLECTION;
        unlock();
    }
    /* A blocking command that an event aborted has an event all the same. */
    if (!is_added && enqueuing->own_event &&
        (status == CL_SUCCESS || status == (uint32_t)CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
        runtime.release(enqueuing->own_event);
    if (known && (is_due || !is_added) && is_watching())
        collect(known, OUT_OF_ORDER_MISSES);
    if (known && is_blocking)
        collect_others(OTHER_QUEUES, OUT_OF_ORDER_MISSES);
    errno = saved;
}

void opencl_finished_queue(uint64_t queue)
{
    struct known_queue *known = is_watching() ? opencl_timed_queue(queue) : NULL;
    if (!known)
        return;
    collect(known, OUT_OF_ORDER_MISSES);
    collect_others(OTHER_QUEUES, OUT_OF_ORDER_MISSES);
}

void opencl_awaited_events(uint32_t status, uint64_t count, uint64_t events)
{
    if (status != CL_SUCCESS || !is_watching())
        return;
    collect_others(OTHER_QUEUES, OUT_OF_ORDER_MISSES);
    for (uint64_t i = 0; i < count && is_watching(); i++) {
        struct known_queue *queue = collect_event(((const uint64_t *)events)[i]);
        if (queue)
            collect(queue, 1);
    }
}

void opencl_polled_event(uint32_t status, uint64_t event, uint64_t name, uint64_t value)
{
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && status == CL_SUCCESS && value &&
        *(const int32_t *)value == CL_COMPLETE)
        opencl_awaited_events(status, 1, (uintptr_t)&event);
}

void opencl_retained_event(uint32_t status, uint64_t event)
{
    if (status != CL_SUCCESS || !is_watching())
        return;
    lock();
    struct watched *watched = *place_of(event);
    if (watched)
        watched->references++;
    unlock();
}

/* With the lock. One release too many takes the hook's reference, so the event is not to be touched
 * again. */
static struct watched *lose(struct watched *watched)
{
    stop_finding(watched);
    watched->is_owned = false;
    watched->is_lost = true;
    return claim(watched);
}

void opencl_releasing_event(uint64_t event)
{
    if (!is_watching())
        return;
    lock();
    struct watched *watched = *place_of(event);
    struct watched *lost = watched && !watched->references ? lose(watched) : NULL;
    bool is_last = watched && watched->references && !--watched->references && !watched->is_owned;
    unlock();
    if (lost)
        finish(lost, false);
    if (!is_last)
        return;
    /* Retained first, since another thread may finish it, and release it, as soon as it is owned.
     */
    int saved = errno;
    runtime.retain(event);
    lock();
    watched = *place_of(event);
    if (watched)
        watched->is_owned = true;
    unlock();
    if (!watched)
        runtime.release(event);
    errno = saved;
}

void opencl_retained_queue(uint32_t status, uint64_t queue)
{
    struct known_queue *known = status == CL_SUCCESS ? opencl_timed_queue(queue) : NULL;
    if (known)
        __atomic_fetch_add(&known->references, 1, __ATOMIC_RELAXED);
}

/* Before the call, which may wait for the work, and after which the handle may be another's. */
void opencl_releasing_queue(uint64_t queue)
{
    struct known_queue *known = opencl_timed_queue(queue);
    if (known && __atomic_load_n(&known->references, __ATOMIC_RELAXED) &&
        !__atomic_sub_fetch(&known->references, 1, __ATOMIC_RELAXED))
        collect(known, UINT32_MAX);
}

/* In some runtimes an event counts as a reference to its queue and its context. */
void opencl_counting_references(uint64_t name)
{
    if ((name == CL_QUEUE_REFERENCE_COUNT || name == CL_CONTEXT_REFERENCE_COUNT) && is_watching())
        collect_others(UINT32_MAX, UINT32_MAX);
}
