#include "rules/phrases.h"

struct wait {
    struct origin origin;
    uint64_t time;
    bool found_work;
    /* The one in-order queue whose work it completed, if the host needs none of that work. */
    struct object *queue;
};

struct state {
    uint32_t thread;
    bool is_open; /* a higher API's wait, which may be several calls, has not ended */
    struct wait wait;
    bool has_unseen_work; /* a task began that gave no command, such as one on the host */
};

static void report(struct check *check, const struct wait *wait)
{
    struct finding *finding =
        check_report(check, (struct report){.origin = wait->origin, .time = wait->time});
    if (!finding)
        return;
    struct text message = {0};
    text_format(&message, "%s waits ", wait->origin.function->name);
    if (wait->found_work) {
        text_add(&message, "for work that the next command follows anyway, since ");
        text_object(&message, wait->queue);
        text_add(&message, " is in order");
    } else {
        text_add(&message, "when nothing is left to wait for");
    }
    finding_say(finding, &message);
}

static void forget(struct state *state)
{
    object_drop(state->wait.queue);
    state->wait = (struct wait){0};
    state->is_open = false;
}

/* A wait for a long run of commands costs little beside them, and is let be. */
static struct object *only_queue_awaited(const struct action *action)
{
    enum { LOOK_BACK = 256 };
    const struct order *order = &action->space->order;
    struct object *queue = NULL;
    if (order->pending.count > LOOK_BACK)
        return NULL;
    ARRAY_EACH(entry, order->pending) {
        const struct command *command = *entry;
        if (command_is_complete(command) || !clock_covers(action->awaited, command))
            continue;
        if (command->shows_on_host || command->queue->queue.is_out_of_order ||
            (queue && queue != command->queue))
            return NULL;
        queue = command->queue;
    }
    return queue;
}

static void close_wait(struct check *check)
{
    struct state *state = check->state;
    if (state->wait.origin.function && !state->wait.found_work && !state->has_unseen_work)
        report(check, &state->wait);
    if (!state->wait.queue)
        forget(state);
    state->is_open = state->has_unseen_work = false;
}

static void see_wait(struct check *check, const struct action *action)
{
    struct state *state = check->state;
    bool is_driven = space_is_driven(action->space);
    /* A higher API also waits for reasons of its own. */
    if (!state->is_open || state->thread != action->call->thread->number)
        forget(state);
    if (action->awaits_unknown || !action_succeeds(action) || (is_driven && !action->thread->waits))
        return;
    if (!state->wait.origin.function)
        state->wait.origin = origin_of(action->call);
    state->thread = action->call->thread->number;
    state->wait.time += action_time(action);
    if (!state->wait.found_work && !clock_is_complete(action->awaited)) {
        state->wait.found_work = true;
        state->wait.queue = object_hold(only_queue_awaited(action));
    }
    if (!(state->is_open = is_driven))
        close_wait(check);
}

static void before(struct check *check, const struct action *action)
{
    struct state *state = check->state;
    if (action_does(action, VERB_WAITS)) {
        see_wait(check, action);
    } else if (action_does(action, VERB_BEGINS) || action_does(action, VERB_ENDS)) {
        if (state->is_open && state->thread == action->call->thread->number)
            close_wait(check);
        state->has_unseen_work |=
            action_does(action, VERB_ENDS) && action->thread->tasks && !action->thread->waits;
    } else {
        if (action->command && action->queue == state->wait.queue &&
            state->thread == action->call->thread->number)
            report(check, &state->wait);
        forget(state);
    }
}

static void at_end(struct check *check)
{
    forget(check->state);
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
    .verbs = VERB_BIT(WAITS) | VERB_BIT(ENQUEUES) | VERB_BIT(FREES) | VERB_BIT(BEGINS) |
             VERB_BIT(ENDS) | VERB_BIT(COMPLETES) | VERB_BIT(PROBES),
    .state_size = sizeof(struct state),
    .before = before,
    .at_end = at_end,
};
