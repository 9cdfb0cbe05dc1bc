#include "recorder/cuda/activity.h"

#include <fnmatch.h>

#include "recorder/cuda/hook.h"

enum { CALL_SLOTS = 1 << 18, ID_LIMIT = 2048, BUFFER_SIZE = 64 << 10 };

/* The call that has CUPTI's number `correlation`, until a later one takes its slot. */
static struct call_slot {
    uint32_t correlation;
    uint32_t thread : 31, starts_several : 1;
    uint64_t sequence;
} * calls;

static bool starts_several[ID_LIMIT];

/* They are never freed, and are all zero while they are not lent to CUPTI. */
static struct buffer {
    struct buffer *next;
    bool is_lent;
    struct cupti_activity *last_read;
    uint64_t bytes[BUFFER_SIZE / sizeof(uint64_t)];
} * buffers;

static pthread_mutex_t read_lock = PTHREAD_MUTEX_INITIALIZER;

bool activity_prepare(void)
{
    return (calls = storage_pages(CALL_SLOTS * sizeof *calls));
}

bool activity_wants(uint32_t id, const char *function)
{
    if (id >= ID_LIMIT)
        return false;
    starts_several[id] = fnmatch("cu@(GraphLaunch|Memcpy*Batch)*", function, FNM_EXTMATCH) == 0;
    return starts_several[id] || fnmatch("cu@(Launch|Memcpy|Memset)*", function, FNM_EXTMATCH) == 0;
}

/* On the calling thread, inside the call, whose entry has just been stored. */
void activity_see_call(void *unused, uint32_t domain, uint32_t id, const struct cupti_call *call)
{
    (void)unused;
    const struct recorded_thread *thread = this_thread;
    if (domain != CUPTI_DRIVER_DOMAIN || id >= ID_LIMIT || call->site != CUPTI_ENTER ||
        !record_is_inside || window_skipping || !thread->chunk)
        return;
    calls[call->correlation % CALL_SLOTS] = (struct call_slot){
        call->correlation, thread->number, starts_several[id], thread->entries - 1};
}

/* On a thread of the program's, so it takes no lock that a reader may hold for long. */
void activity_give_buffer(uint8_t **bytes, size_t *size, size_t *record_limit)
{
    struct buffer *buffer = __atomic_load_n(&buffers, __ATOMIC_ACQUIRE);
    /* Acquire, paired with the release in activity_take_buffer. */
    while (buffer && __atomic_exchange_n(&buffer->is_lent, true, __ATOMIC_ACQUIRE))
        buffer = buffer->next;
    if (!buffer && (buffer = storage_pages(sizeof *buffer))) {
        buffer->is_lent = true;
        /* Release, paired with the acquires of `buffers`. */
        while (!__atomic_compare_exchange_n(&buffers, &buffer->next, buffer, false,
                                            __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            continue;
    }
    *bytes = buffer ? (uint8_t *)buffer->bytes : NULL;
    *size = buffer ? BUFFER_SIZE : 0;
    *record_limit = 0;
}

/* What turns CUPTI's times into CLOCK_MONOTONIC. Its clock is left as it is, since a profiler that
 * takes over counts on that. */
static uint64_t clock_offset(void)
{
    uint64_t offset = 0, least = UINT64_MAX;
    for (int i = 0; i < 4; i++) {
        uint64_t theirs = 0, before = clock_nanoseconds(CLOCK_MONOTONIC);
        cupti.GetTimestamp(&theirs);
        uint64_t span = clock_nanoseconds(CLOCK_MONOTONIC) - before;
        if (span < least)
            offset = before + (least = span) / 2 - theirs;
    }
    return offset;
}

static uint32_t direction_of(const struct cupti_activity *activity)
{
    /* By CUpti_ActivityMemcpyKind. An array is the device's. */
    static const uint8_t directions[] = {[1] = HOST_TO_DEVICE,
                                         [2] = DEVICE_TO_HOST,
                                         [3] = HOST_TO_DEVICE,
                                         [4] = DEVICE_TO_HOST,
                                         [9] = HOST_TO_HOST};
    uint8_t kind = activity->copy_kind;
    if (activity->kind == CUPTI_FILL)
        return FILL;
    return (kind >= 1 && kind <= 4) || kind == 9 ? directions[kind] : DEVICE_TO_DEVICE;
}

static uint32_t correlation_of(const struct cupti_activity *activity)
{
    return activity->kind == CUPTI_KERNEL      ? activity->kernel.correlation
           : activity->kind == CUPTI_PEER_COPY ? activity->peer_copy.correlation
                                               : activity->copy.correlation;
}

static void note(const struct cupti_activity *activity, uint64_t offset)
{
    uint32_t correlation = correlation_of(activity);
    struct call_slot call = calls[correlation % CALL_SLOTS];
    if (call.correlation != correlation || !call.thread)
        return;
    uint64_t begin = activity->start + offset, end = activity->end + offset;
    if (!call.starts_several)
        cuda_note_device_time(call.thread, call.sequence, begin, end);
    else if (activity->kind == CUPTI_KERNEL)
        cuda_note_kernel_time(call.thread, call.sequence, begin, end,
                              table_string(activity->kernel.name));
    else
        cuda_note_transfer_time(call.thread, call.sequence, begin, end, activity->bytes,
                                direction_of(activity));
}

/* A forced flush also gives work that has not ended. */
static bool is_whole(const struct cupti_activity *activity)
{
    return activity->start && activity->end && correlation_of(activity) &&
           (activity->kind != CUPTI_KERNEL || activity->kernel.name);
}

/* With `read_lock`. If the buffer is still CUPTI's, it stops at the first record that is not whole.
 */
static void read_on(struct buffer *buffer, size_t filled, bool is_ours)
{
    uint64_t offset = 0;
    for (struct cupti_activity *activity = buffer->last_read;
         filled && !cupti.ActivityGetNextRecord((uint8_t *)buffer->bytes, filled, &activity);
         buffer->last_read = activity) {
        bool is_work = activity->kind == CUPTI_KERNEL || activity->kind == CUPTI_COPY ||
                       activity->kind == CUPTI_FILL || activity->kind == CUPTI_PEER_COPY;
        if (is_work && is_whole(activity))
            note(activity, offset ? offset : (offset = clock_offset()));
        else if (!is_ours)
            return;
    }
}

void activity_read_ahead(void)
{
    pthread_mutex_lock(&read_lock);
    /* Acquire, paired with the release in activity_give_buffer. */
    for (struct buffer *buffer = __atomic_load_n(&buffers, __ATOMIC_ACQUIRE); buffer;
         buffer = buffer->next)
        if (__atomic_load_n(&buffer->is_lent, __ATOMIC_RELAXED))
            read_on(buffer, BUFFER_SIZE, false);
    pthread_mutex_unlock(&read_lock);
}

void activity_take_buffer(void *context, uint32_t stream, uint8_t *bytes, size_t size,
                          size_t filled)
{
    (void)context, (void)stream, (void)size;
    if (!bytes)
        return;
    struct buffer *buffer = (struct buffer *)(bytes - offsetof(struct buffer, bytes));
    pthread_mutex_lock(&read_lock);
    read_on(buffer, filled, true);
    buffer->last_read = NULL;
    memset(buffer->bytes, 0, BUFFER_SIZE);
    /* Release, paired with the acquire in activity_give_buffer. */
    __atomic_store_n(&buffer->is_lent, false, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&read_lock);
}
