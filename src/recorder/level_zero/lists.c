/* Follows commands into lists, and lists into queues. A command of an immediate list is awaited at
 * once; one of a regular list is a step, which is awaited each time that the list is executed. */
#include "recorder/level_zero/timing.h"

/* A command that signals or resets an event with timestamps. */
struct step {
    uint64_t event;
    bool is_timed;
    struct piece piece;
    STAILQ_ENTRY(step) in_list;
};

static struct registry lists = {.size = sizeof(struct list)};
static struct steps spare_steps = STAILQ_HEAD_INITIALIZER(spare_steps);
static bool may_capture;

static void empty(struct list *list)
{
    while (!TAILQ_EMPTY(&list->awaited))
        measurement_settle(TAILQ_FIRST(&list->awaited));
    struct step *step;
    STAILQ_FOREACH(step, &list->steps, in_list)
    {
        struct event *event = event_find(step->event);
        if (event && event->keeper == list) {
            measurement_settle(event);
            /* A function that is not described may have executed the list. */
            event->is_spoilt =
                event->is_spoilt || loader.zeEventHostReset(event->handle) != ZE_RESULT_SUCCESS;
            event_give_back(event);
        }
    }
    STAILQ_CONCAT(&spare_steps, &list->steps);
}

static void end(struct list *list)
{
    if (list)
        empty(list);
    registry_remove(list);
}

static void add(uint64_t handle, uint64_t context, uint64_t device, bool is_regular, bool is_fixed)
{
    if (!handle || !timing_lock())
        return;
    end(registry_find(&lists, handle));
    struct list *list = registry_add(&lists, handle);
    if (list) {
        list->context = context;
        list->clock = is_fixed && context_is_timed(context) ? device_clock_of(device) : NULL;
        list->is_regular = is_regular;
        STAILQ_INIT(&list->steps);
        TAILQ_INIT(&list->awaited);
    }
    timing_unlock();
}

void level_zero_made_queue(uint32_t status, uint64_t context, uint64_t device, uint64_t made)
{
    add(made_handle(status, made), context, device, false, true);
}

/* A clone would signal the same events, and a mutable list may be given others. */
void level_zero_made_list(uint32_t status, uint64_t context, uint64_t device, uint64_t description,
                          uint64_t made)
{
    const struct ze_list_description *given = (const void *)description;
    bool is_fixed = status == ZE_RESULT_SUCCESS && given && !given->head.next &&
                    !(given->flags & ZE_COMMAND_LIST_FLAG_EXP_CLONEABLE);
    add(made_handle(status, made), context, device, true, is_fixed);
}

void level_zero_emptying_list(uint64_t handle)
{
    if (!timing_lock())
        return;
    struct list *list = registry_find(&lists, handle);
    if (list)
        empty(list);
    timing_unlock();
}

void level_zero_ending_list(uint64_t handle)
{
    if (!timing_lock())
        return;
    end(registry_find(&lists, handle));
    timing_unlock();
}

/* A graph would keep a lent event, and any list may be drawn into a capture by an event. */
void level_zero_may_capture(void)
{
    __atomic_store_n(&may_capture, true, __ATOMIC_RELAXED);
}

/* The event through which the command will tell its time; else NULL, and a notice says why. */
static struct event *choose_event(const struct list *list, uint64_t *signal)
{
    if (!list || !list->clock) {
        table_notice("some Level Zero commands have no device time: their device has no GPU timer, "
                     "or their list is mutable or may be cloned");
        return NULL;
    }
    if (!*signal && !list->is_regular && __atomic_load_n(&may_capture, __ATOMIC_RELAXED)) {
        table_notice("some Level Zero commands have no device time: they signal no event, and may "
                     "have been captured into a graph");
        return NULL;
    }
    struct event *event = *signal ? event_find(*signal) : event_borrow(list->context);
    if (event)
        *signal = event->handle;
    else if (*signal)
        table_notice("some Level Zero commands have no device time: the event that they signal is "
                     "shared, hidden from the host, or counter-based without timestamps");
    else
        table_notice("some Level Zero commands have no device time: too many were under way");
    return event;
}

void level_zero_appending(uint64_t *local, uint64_t handle, uint64_t *signal)
{
    if ((!*signal && !work_is_timed(local)) || !timing_lock())
        return;
    struct list *list = registry_find(&lists, handle);
    bool is_immediate = list && !list->is_regular;
    if (is_immediate)
        measurement_settle(event_find(*signal));
    /* A regular list that is filled outside the window may be executed inside it. */
    bool is_timed = work_is_timed(local) && (!window_skipping || (list && list->is_regular));
    struct event *event = is_timed ? choose_event(list, signal) : NULL;
    if (event && is_immediate)
        measurement_start(event, list, (struct piece){0});
    else if (event && event->is_own)
        event->keeper = list;
    timing_unlock();
}

static void add_step(struct list *list, struct event *event, const uint64_t *local)
{
    struct step *step = STAILQ_FIRST(&spare_steps);
    if (step)
        STAILQ_REMOVE_HEAD(&spare_steps, in_list);
    else if (!(step = timing_allocate(sizeof *step)))
        return;
    *step = (struct step){.event = event->handle, .is_timed = list->clock && work_is_timed(local)};
    if (step->is_timed)
        step->piece = work_piece(local, list->context);
    STAILQ_INSERT_TAIL(&list->steps, step, in_list);
}

/* Only now that the driver has taken the command is it safe to ask about its kernel. */
void level_zero_appended(const uint64_t *local, uint32_t status, uint64_t handle, uint64_t signal)
{
    if (!signal || !timing_lock())
        return;
    struct list *list = registry_find(&lists, handle);
    struct event *event = list ? event_find(signal) : NULL;
    if (event && status != ZE_RESULT_SUCCESS && event->keeper)
        event_give_back(event);
    else if (event && status != ZE_RESULT_SUCCESS && !list->is_regular)
        measurement_cancel(event);
    else if (event && status == ZE_RESULT_SUCCESS && list->is_regular)
        add_step(list, event, local);
    else if (event && !list->is_regular)
        measurements_collect(list);
    timing_unlock();
}

typedef void step_visitor(const struct step *step, struct event *event, struct list *queue);

static void visit_steps(step_visitor *visit, struct list *queue, uint64_t count, uint64_t handles)
{
    for (uint64_t i = 0, handle; i < count; i++) {
        if (!(handle = capture_peek(handles + i * sizeof handle, sizeof handle, 0)))
            return;
        const struct list *list = registry_find(&lists, handle);
        for (const struct step *step = list ? STAILQ_FIRST(&list->steps) : NULL; step;
             step = STAILQ_NEXT(step, in_list)) {
            struct event *event = event_find(step->event);
            if (event && (!event->is_own || event->keeper == list))
                visit(step, event, queue);
        }
    }
}

static void start_step(const struct step *step, struct event *event, struct list *queue)
{
    measurement_settle(event);
    if (step->is_timed && !window_skipping && queue && queue->clock && !queue->is_regular &&
        !(event->is_own && event->is_spoilt))
        measurement_start(event, queue, step->piece);
}

static void cancel_step(const struct step *step, struct event *event, struct list *queue)
{
    (void)step, (void)queue;
    measurement_cancel(event);
}

void level_zero_executing(uint64_t handle, uint64_t count, uint64_t lists_run)
{
    if (!timing_lock())
        return;
    visit_steps(start_step, registry_find(&lists, handle), count, lists_run);
    timing_unlock();
}

void level_zero_executed(uint32_t status, uint64_t handle, uint64_t count, uint64_t lists_run)
{
    if (!timing_lock())
        return;
    struct list *queue = registry_find(&lists, handle);
    if (status != ZE_RESULT_SUCCESS)
        visit_steps(cancel_step, queue, count, lists_run);
    else if (queue)
        measurements_collect(queue);
    timing_unlock();
}
