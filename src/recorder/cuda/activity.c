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

struct buffer {
    struct buffer *next;
    uint64_t bytes[BUFFER_SIZE / sizeof(uint64_t)];
};

static pthread_mutex_t spare_lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer *spare;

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
        !record_is_inside || !thread->chunk)
        return;
    calls[call->correlation % CALL_SLOTS] = (struct call_slot){
        call->correlation, thread->number, starts_several[id], thread->entries - 1};
}

void activity_give_buffer(uint8_t **bytes, size_t *size, size_t *record_limit)
{
    pthread_mutex_lock(&spare_lock);
    struct buffer *buffer = spare;
    if (buffer)
        spare = buffer->next;
    pthread_mutex_unlock(&spare_lock);
    if (!buffer)
        buffer = storage_pages(sizeof *buffer);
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

static void note(const struct cupti_activity *activity, uint64_t offset)
{
    bool is_kernel = activity->kind == CUPTI_KERNEL;
    uint32_t correlation = is_kernel                           ? activity->kernel.correlation
                           : activity->kind == CUPTI_PEER_COPY ? activity->peer_copy.correlation
                                                               : activity->copy.correlation;
    struct call_slot call = calls[correlation % CALL_SLOTS];
    /* A forced flush also gives what has not ended. */
    if (call.correlation != correlation || !call.thread || !activity->start || !activity->end)
        return;
    uint64_t begin = activity->start + offset, end = activity->end + offset;
    if (!call.starts_several)
        cuda_note_device_time(call.thread, call.sequence, begin, end);
    else if (is_kernel)
        cuda_note_kernel_time(call.thread, call.sequence, begin, end,
                              table_string(activity->kernel.name));
    else
        cuda_note_transfer_time(call.thread, call.sequence, begin, end, activity->bytes,
                                direction_of(activity));
}

void activity_take_buffer(void *context, uint32_t stream, uint8_t *bytes, size_t size,
                          size_t filled)
{
    (void)context, (void)stream, (void)size;
    if (!bytes)
        return;
    uint64_t offset = clock_offset();
    for (struct cupti_activity *activity = NULL;
         filled && !cupti.ActivityGetNextRecord(bytes, filled, &activity);)
        if (activity->kind == CUPTI_KERNEL || activity->kind == CUPTI_COPY ||
            activity->kind == CUPTI_FILL || activity->kind == CUPTI_PEER_COPY)
            note(activity, offset);
    struct buffer *buffer = (struct buffer *)(bytes - offsetof(struct buffer, bytes));
    pthread_mutex_lock(&spare_lock);
    buffer->next = spare;
    spare = buffer;
    pthread_mutex_unlock(&spare_lock);
}
