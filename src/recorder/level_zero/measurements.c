/* The commands whose times are awaited. An event is read when the program has waited for something,
 * and at the latest before the program resets, reuses or destroys it. */
#include "recorder/level_zero/timing.h"

/* The queues that await a time. */
static LIST_HEAD(, list) busy;

static bool read_event(const struct event *event, struct ze_timestamps *ticks)
{
    return loader.zeEventQueryKernelTimestamp(event->handle, ticks) == ZE_RESULT_SUCCESS;
}

void measurement_start(struct event *event, struct list *queue, struct piece piece)
{
    /* A thread gets its number with its first chunk. */
    if (!this_thread->chunk)
        thread_make_room(RECORD_SLACK);
    /* Only a spare event is sure to be unsignalled. Another's reset may still lie ahead in a list,
     * and a counter-based one has none. */
    struct ze_timestamps old = {0};
    bool was_signalled = (!event->is_own || event->keeper) && read_event(event, &old);
    event->measurement = (struct measurement){
        .queue = queue,
        .thread = this_thread->number,
        .call = this_thread->entries,
        .piece = piece,
        .submitted = device_clock_now(queue->clock),
        .was_signalled = was_signalled,
        .old_start = old.start,
    };
    if (TAILQ_EMPTY(&queue->awaited))
        LIST_INSERT_HEAD(&busy, queue, in_busy);
    TAILQ_INSERT_TAIL(&queue->awaited, event, measurement.in_queue);
}

void measurement_cancel(struct event *event)
{
    struct list *queue = event ? event->measurement.queue : NULL;
    if (!queue)
        return;
    TAILQ_REMOVE(&queue->awaited, event, measurement.in_queue);
    if (TAILQ_EMPTY(&queue->awaited))
        LIST_REMOVE(queue, in_busy);
    event->measurement.queue = NULL;
    if (event->is_own && !event->keeper)
        event_give_back(event);
}

/* False if its command has not run yet. */
static bool collect(struct event *event)
{
    const struct measurement *awaited = &event->measurement;
    struct ze_timestamps ticks;
    uint64_t begin, end;
    if (!read_event(event, &ticks) || (awaited->was_signalled && ticks.start == awaited->old_start))
        return false;
    device_clock_convert(awaited->queue->clock, awaited->submitted, &ticks, &begin, &end);
    level_zero_note_device_time(awaited->thread, awaited->call, begin, end, awaited->piece.name,
                                awaited->piece.size, awaited->piece.direction);
    if (event->is_own && loader.zeEventHostReset(event->handle) != ZE_RESULT_SUCCESS)
        event->is_spoilt = true;
    measurement_cancel(event);
    return true;
}

void measurement_settle(struct event *event)
{
    if (!event || !event->measurement.queue || collect(event))
        return;
    table_notice("some Level Zero commands have no device time: their event or list was reset, "
                 "used again or destroyed before they were seen to end");
    event->is_spoilt = true;
    measurement_cancel(event);
}

void measurements_collect(struct list *queue)
{
    while (!TAILQ_EMPTY(&queue->awaited) && collect(TAILQ_FIRST(&queue->awaited)))
        continue;
}

void level_zero_waited(uint32_t status, uint64_t event)
{
    if (status != ZE_RESULT_SUCCESS || !timing_lock())
        return;
    struct event *awaited = event_find(event);
    if (awaited && awaited->measurement.queue)
        collect(awaited);
    for (struct list *queue = LIST_FIRST(&busy), *next; queue; queue = next) {
        next = LIST_NEXT(queue, in_busy);
        measurements_collect(queue);
    }
    timing_unlock();
}

void level_zero_changing_event(uint64_t handle)
{
    if (!timing_lock())
        return;
    measurement_settle(event_find(handle));
    timing_unlock();
}

void level_zero_ending_event(uint64_t handle)
{
    if (!timing_lock())
        return;
    measurement_settle(event_find(handle));
    registry_remove(event_find(handle));
    timing_unlock();
}

/* A program may leave events in the pool or the context that it destroys. */
static void settle_all_in(uint64_t owner)
{
    for (struct list *queue = LIST_FIRST(&busy), *next_queue; queue; queue = next_queue) {
        next_queue = LIST_NEXT(queue, in_busy);
        for (struct event *event = TAILQ_FIRST(&queue->awaited), *next; event; event = next) {
            next = TAILQ_NEXT(event, measurement.in_queue);
            if (event->pool == owner || event->context == owner || queue->context == owner)
                measurement_settle(event);
        }
    }
}

void level_zero_ending_pool(uint64_t handle)
{
    if (!handle || !timing_lock())
        return;
    settle_all_in(handle);
    pool_end(handle);
    timing_unlock();
}

void level_zero_ending_context(uint64_t handle)
{
    if (!handle || !timing_lock())
        return;
    settle_all_in(handle);
    context_end(handle);
    timing_unlock();
}
