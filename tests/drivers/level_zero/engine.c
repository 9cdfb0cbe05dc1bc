/* Runs the commands of all queues, each queue's in order. */
#include "driver.h"

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct queue *newest;

struct queue *queue_new(ze_context_handle_t context, bool is_regular, bool is_synchronous)
{
    LOCK();
    struct queue *queue = object_new(sizeof *queue, context);
    queue->is_regular = is_regular;
    queue->is_synchronous = is_synchronous;
    queue->older = newest;
    return newest = queue;
}

void queue_add(struct queue *queue, const struct command *command)
{
    struct command *added = memcpy(malloc(sizeof *added), command, sizeof *added);
    added->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = added;
    queue->last = added;
    if (queue->is_regular)
        return;
    for (uint32_t i = 0; i < added->wait_count; i++)
        added->waits[i].count = added->waits[i].event->bound;
    if (added->signal)
        added->signal->bound++;
    engine_wake();
}

bool event_is_signalled(ze_event_handle_t event)
{
    return event->is_counter_based ? event->reached == event->bound : event->is_signalled;
}

void engine_wake(void)
{
    pthread_cond_broadcast(&changed);
}

static bool can_run(const struct command *command)
{
    for (const struct awaited *each = command->waits; each < command->waits + command->wait_count;
         each++)
        if (each->event->is_counter_based ? each->event->reached < each->count
                                          : !each->event->is_signalled)
            return false;
    return true;
}

/* Returns the microseconds that it is said to take. */
static uint64_t perform(const struct command *command)
{
    for (size_t y = 0; command->kind == COPY && y < command->height; y++)
        memmove(command->to + y * command->to_pitch, command->from + y * command->from_pitch,
                command->width);
    for (size_t x = 0; command->kind == FILL && x < command->width; x++)
        command->to[x] = command->from[x % command->from_pitch];
    return command->kind == LAUNCH ? kernel_run(&command->launch) : USUAL_MICROSECONDS;
}

static void run(const struct command *command)
{
    const uint64_t wrap = 1ULL << KERNEL_TIMESTAMP_BITS;
    uint64_t start = device_ticks();
    uint64_t end = start + perform(command) * TICKS_PER_SECOND / 1000000;
    while (device_ticks() <= end)
        continue;
    ze_event_handle_t event = command->signal;
    if (!event)
        return;
    event->is_signalled = command->kind != RESET;
    event->reached++;
    event->ticks = (ze_kernel_timestamp_data_t){start % wrap, end % wrap};
}

static bool run_one(void)
{
    for (struct queue *queue = newest; queue; queue = queue->older) {
        struct command *command = queue->first;
        if (queue->is_regular || !command || !can_run(command))
            continue;
        run(command);
        queue->first = command->next;
        free(command);
        return true;
    }
    return false;
}

ze_result_t engine_wait(struct queue *queue, ze_event_handle_t event, uint64_t timeout)
{
    for (;; pthread_cond_wait(&changed, &driver_lock)) {
        while (run_one())
            engine_wake();
        if (queue ? !queue->first : !event || event_is_signalled(event))
            return ZE_RESULT_SUCCESS;
        if (timeout != UINT64_MAX)
            return ZE_RESULT_NOT_READY;
    }
}

ze_result_t wait_for_device(void)
{
    LOCK();
    return engine_wait(NULL, NULL, 0);
}
