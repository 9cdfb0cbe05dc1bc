#include <fnmatch.h>

#include "rules/phrases.h"

enum { EVENT_LIMIT = 8 };

struct wait {
    struct origin origin;
    uint32_t thread;
    uint64_t time;
    int64_t end;
    bool found_work;
    /* If the host needs none of that work: the one in-order queue that it was on, and the events
     * that were waited for, by their numbers. */
    struct object *queue;
    uint64_t events[EVENT_LIMIT];
    size_t event_count;
};

struct state {
    struct wait wait;
    bool is_open; /* a higher API's wait, which may be several calls, has not ended */
    /* A task has ended since the last wait. It may have given no command, as one on the host. */
    bool has_new_task;
    /* Since the last wait, a command has dealt with what is not traced, such as OpenGL. */
    bool has_obscure_work;
    uint64_t polled; /* the number of the event that the last call found unfinished, or 0 */
};

/* A higher API announces its own waits, as for a profile, just like the program's. Only the
 * function through which the program entered it tells them apart, so a wait with no place at all
 * gets the benefit of the doubt. */
static bool is_runtimes_own(const struct check *check, const struct wait *wait)
{
    const struct schema *schema = wait->origin.function->schema;
    if (!schema->driver_functions || !schema->driver_waits)
        return false;
    const struct place *place = check_place(check, wait->origin);
    if (!place->has_stack)
        return !wait->origin.site;
    const char *entered = NULL;
    ARRAY_EACH(frame, place->frames) {
        if (frame->owner == FRAME_USER)
            break;
        if (frame->function && fnmatch(schema->driver_functions, frame->function, 0) == 0)
            entered = frame->function;
    }
    return entered && fnmatch(schema->driver_waits, entered, 0) != 0;
}

/* The work that was waited for takes its time anyway. What can be saved is the pause after it. */
static uint64_t pause_until(const struct wait *wait, const struct action *next)
{
    return wait->end && next->call->begin > wait->end ? next->call->begin - wait->end : 0;
}

/* `next` and `reason` are NULL if there was nothing to wait for. */
static void report(struct check *check, const struct wait *wait, const struct action *next,
                   const char *reason)
{
    if (is_runtimes_own(check, wait))
        return;
    uint64_t time = next ? pause_until(wait, next) : wait->time;
    struct finding *finding =
        check_report(check, (struct report){.origin = wait->origin, .time = time});
    if (!finding)
        return;
    struct text message = {0};
    text_format(&message, "%s waits ", wait->origin.function->name);
    if (reason)
        text_format(&message, "for work that the next command follows anyway, since %s", reason);
    else
        text_add(&message, "when nothing is left to wait for");
    finding_say(finding, &message);
}

static void forget(struct check *check)
{
    struct state *state = check->state;
    object_drop(state->wait.queue);
    state->wait = (struct wait){0};
    state->is_open = false;
}

static void note_events(struct wait *wait, const struct action *action)
{
    ARRAY_EACH(use, action->uses)
        if (object_is(use->object, ROLE_EVENT) && action->uses.count <= EVENT_LIMIT)
            wait->events[wait->event_count++] = use->object->number;
}

/* A wait for a long run of commands costs little beside them, and is let be. */
static void note_work(struct wait *wait, const struct action *action)
{
    enum { LOOK_BACK = 256 };
    const struct order *order = &action->space->order;
    struct object *queue = NULL;
    bool is_one_queue = true;
    if ((wait->found_work = order->pending.count > LOOK_BACK))
        return;
    ARRAY_EACH(entry, order->pending) {
        const struct command *command = *entry;
        if (command_is_complete(command) || !clock_covers(action->awaited, command))
            continue;
        wait->found_work = true;
        if (command->shows_on_host)
            return;
        is_one_queue &=
            !command->queue->queue.is_out_of_order && (!queue || queue == command->queue);
        queue = command->queue;
    }
    wait->queue = object_hold(is_one_queue ? queue : NULL);
    if (queue)
        note_events(wait, action);
}

static void close_wait(struct check *check)
{
    struct state *state = check->state;
    if (!state->wait.found_work && !state->has_new_task)
        report(check, &state->wait, NULL, NULL);
    state->is_open = state->has_new_task = false;
}

static void see_wait(struct check *check, const struct action *action)
{
    struct state *state = check->state;
    struct wait *wait = &state->wait;
    bool is_driven = space_is_driven(action->space);
    if (!state->is_open || wait->thread != action->call->thread->number)
        forget(check);
    /* A higher API also waits for reasons of its own, and the program may wait for its work. */
    if (action->awaits_unknown || action->awaited_above || !action_succeeds(action) ||
        (is_driven && !action->thread->waits))
        return;
    if (!wait->origin.function)
        *wait = (struct wait){.origin = origin_of(action->call),
                              .thread = action->call->thread->number};
    wait->time += action_time(action);
    wait->end = action_time(action) ? action->call->end : 0;
    /* Forgotten commands only seem complete, and so do those of a gap. */
    wait->found_work |= action->space->order.forgotten > 0 || action->space->process->has_gap;
    if (!wait->found_work && !clock_is_complete(action->awaited))
        note_work(wait, action);
    if (state->has_obscure_work) {
        object_drop(wait->queue);
        wait->queue = NULL;
        wait->event_count = 0;
    }
    state->has_obscure_work = false;
    if (!(state->is_open = is_driven))
        close_wait(check);
}

/* Asking for one event again and again until it is done is a wait too. */
static bool ends_busy_wait(struct state *state, const struct action *action)
{
    const struct effect *polls = function_effect(action->call->function, VERB_POLLS);
    bool is_poll = polls && action->uses.count && action->awaited && action_succeeds(action) &&
                   !space_is_driven(action->space) &&
                   object_is(action->uses.items[0].object, ROLE_EVENT);
    uint64_t last = state->polled, event = is_poll ? action->uses.items[0].object->number : 0;
    bool is_done = is_poll && effect_number(action->call, polls, KEY_DONE);
    state->polled = is_done ? 0 : event;
    return is_done && event == last && !clock_is_complete(action->awaited);
}

static bool lists_all_events(const struct action *action, const struct wait *wait)
{
    for (size_t i = 0; i < wait->event_count; i++) {
        bool is_listed = false;
        ARRAY_EACH(use, action->uses)
            is_listed |=
                object_is(use->object, ROLE_EVENT) && use->object->number == wait->events[i];
        if (!is_listed)
            return false;
    }
    return wait->event_count && action->call->function->schema == wait->origin.function->schema;
}

static void before(struct check *check, const struct action *action)
{
    struct state *state = check->state;
    const struct wait *wait = &state->wait;
    bool is_same_thread = wait->thread == action->call->thread->number;
    if (ends_busy_wait(state, action) || action_does(action, VERB_WAITS)) {
        see_wait(check, action);
    } else if (action_does(action, VERB_ENDS)) {
        /* A wait for a queue holds waits for single tasks, and tasks that it enqueues. */
        if (state->is_open && is_same_thread && action->thread->waits <= 1 &&
            effect_says(function_effect(action->call->function, VERB_ENDS), KEY_KIND, "wait"))
            close_wait(check);
        state->has_new_task |= action->thread->tasks && !action->thread->waits;
    } else {
        const struct effect *obscures = function_effect(action->call->function, VERB_OBSCURES);
        state->has_obscure_work |= obscures && effect_holds(action->call, obscures);
        /* After anything else, such as reading a profile or a free, the wait had its use. */
        if (action->command && is_same_thread && action->queue == wait->queue)
            report(check, wait, action, "its queue is in order");
        else if (action->command && is_same_thread && lists_all_events(action, wait))
            report(check, wait, action, "it lists the same events");
        if (state->is_open && is_same_thread && action->thread->waits && !action->command)
            return;
        if (wait->origin.function && (!space_is_driven(action->space) ||
                                      !action_does(action, VERB_PROBES) || !action->thread->tasks))
            forget(check);
    }
}

const struct rule rule_redundant_sync = {
    .id = "redundant-sync",
    .severity = SEVERITY_ADVICE,
    .summary = "a host wait that waits for nothing, or for what a queue orders anyway",
    .explanation = "A wait stops the host from queueing ahead, so the device runs dry. It is "
                   "needless if all that it waits for is known to be complete, or if the next "
                   "command follows that work anyway and none of it touched memory that the host "
                   "can see.",
    .wrong = "clEnqueueNDRangeKernel(queue, first, ...);\n"
             "clFinish(queue);\n"
             "clEnqueueNDRangeKernel(queue, second, ...);\n",
    .right = "clEnqueueNDRangeKernel(queue, first, ...);\n"
             "clEnqueueNDRangeKernel(queue, second, ...);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(WAITS) | VERB_BIT(ENQUEUES) | VERB_BIT(FREES) | VERB_BIT(ENDS) |
             VERB_BIT(COMPLETES) | VERB_BIT(PROBES),
    .state_size = sizeof(struct state),
    .before = before,
    .at_end = forget,
};
