#include "model/order/commands.h"

#include "model/contexts.h"
#include "model/lifetime.h"
#include "model/order/conflicts.h"
#include "model/order/events.h"
#include "model/order/queues.h"
#include "model/order/runs.h"
#include "model/order/staging.h"

typedef bool event_joiner(struct space *, struct object *);

/* Joins the events or the queue that an operand names, and returns how many. */
static size_t join_all(struct action *action, const struct operand *operand, event_joiner *join)
{
    struct space *space = action->space;
    if (operand_is_queue(action, operand)) {
        struct object *queue = queues_find(action, operand);
        if (queue) {
            queues_join_partners(space, queue);
            order_join_queue(&space->order, queue);
        }
        action->awaits_unknown |= !queue;
        return 1;
    }
    struct numbers handles = operand_numbers(action->call, operand);
    size_t count = 0;
    for (uint64_t handle; numbers_next(&handles, &handle); count++) {
        struct object *object = space_find(space, handle, operand_object_type(operand));
        action->awaits_unknown |= !object_is(object, ROLE_EVENT) || !join(space, object);
    }
    action->awaits_unknown |= handles.value.is_cut;
    return count;
}

static struct clock *clock_of(struct action *action, const struct effect *effect)
{
    if (effect_says(effect, KEY_KIND, "context")) {
        struct object *context = action_object(action, effect->subject);
        queues_join_context(action->space, context ? context : contexts_current(action));
    } else {
        join_all(action, effect->subject, events_join_for_host);
    }
    return order_join_end(&action->space->order);
}

static void await(struct action *action, const struct effect *effect)
{
    const struct thread *thread = action->call->thread;
    if (!action->thread->waits && thread->tid != thread->process->control.pid)
        action->space->background_wait = origin_of(action->call);
    action->awaited = clock_of(action, effect);
    struct object *queue = action_object(action, effect->subject);
    if (object_is(queue, ROLE_QUEUE) && queue->wrapper && !action->awaited_above) {
        struct order *above = &queue->wrapper->space->order;
        order_join_queue(above, queue->wrapper);
        action->awaited_above = order_join_end(above);
    }
}

static bool shows_on_host(const struct action *action)
{
    ARRAY_EACH(access, action->accesses) {
        const struct object *object = access->object;
        if (access->route == BY_MAPPING || !object || !object_is(object, ROLE_MEMORY) ||
            object->memory.kind != MEMORY_DEVICE ||
            (object->memory.extras && object->memory.extras->host))
            return true;
    }
    /* The host may read an event's time, or what a callback has done. */
    return action_does(action, VERB_RUNS) || action_does(action, VERB_WATCHES) ||
           function_effect(action->call->function, VERB_ENQUEUES)->operands[KEY_RECORDS];
}

static struct command *new_command(struct action *action, enum marking marking)
{
    struct command *command = order_enqueue(&action->space->order, action->queue, marking);
    command->origin = origin_of(action->call);
    command->shows_on_host = shows_on_host(action);
    queues_note_busy(action->space, action->queue);
    return command;
}

/* A call that runs a recipe is two commands, with the recipe's steps between them. */
static struct command *place_command(struct action *action, const struct effect *effect)
{
    struct order *order = &action->space->order;
    size_t listed = join_all(action, effect->operands[KEY_AFTER], events_join);
    bool crosses = queues_are_crossed(action);
    if (crosses)
        queues_join_context(action->space, NULL);
    queues_join_partners(action->space, action->queue);
    /* An event that is not known may be another API's, and so may earlier work on a lent queue. */
    bool is_entangled = action->awaits_unknown || action->queue->wrapper;
    action->space->process->is_entangled |= is_entangled;
    if (is_entangled || (action->queue->is_shared && !action->queue->native))
        order_obscure(order);
    if (listed)
        queues_hold_later(action, action->queue);
    struct command *command = new_command(action, action_marking(action, listed));
    if (crosses) {
        command_drop(action->space->crossing);
        action->space->crossing = command_hold(command);
    }
    const struct effect *runs = function_effect(action->call->function, VERB_RUNS);
    if (!runs)
        return command;
    /* To a view of the links, the whole run is one command. */
    size_t links = order->links.count;
    runs_enqueue(action, runs, command);
    struct command *end = new_command(action, MARKS_NOTHING);
    order->links.count = links;
    runs_finish(action, runs, end);
    command_drop(command);
    return end;
}

static void await_command(struct action *action, enum host_wait wait)
{
    struct order *order = &action->space->order;
    if (wait == HOST_MAY_WAIT) {
        order_watch_command(order, action->command);
    } else if (wait == HOST_AWAITS_EARLIER) {
        action->awaited = clock_hold(action->command->before);
    } else if (wait == HOST_AWAITS_COMMAND) {
        order_join_command(order, action->command);
        action->awaited = order_join_end(order);
    }
}

static void enqueue(struct action *action, const struct effect *effect)
{
    const struct call *call = action->call;
    struct command *command = action->command = place_command(action, effect);
    struct object *event = action_object(action, effect->operands[KEY_RECORDS]);
    command->kernel = object_hold(action->kernel);
    command->has_event =
        event || (operand_member(effect->operands[KEY_SIGNALS]) &&
                  call_number(call, operand_member(effect->operands[KEY_SIGNALS])));
    conflicts_find(action);
    if (object_is(event, ROLE_EVENT))
        events_record(action, event, command);
    /* What a recipe uses has its own steps for that. */
    ARRAY_EACH(use, action->uses)
        if (!action_does(action, VERB_RUNS) || use->object == event)
            object_note_use(use->object, command);
    await_command(action, staging_wait(action, effect));
    order_tidy(&action->space->order);
}

static void enqueue_unseen(struct action *action, const struct effect *effect)
{
    struct object *event = action_object(action, effect->operands[KEY_RECORDS]);
    order_obscure(&action->space->order);
    if (object_is(event, ROLE_EVENT))
        events_record(action, event, NULL);
}

static void watch(struct action *action, const struct effect *effect)
{
    struct object *object = action_object(action, effect->subject);
    if (object_is(object, ROLE_MEMORY)) {
        object->memory.is_watched = true;
        return;
    }
    struct clock *clock = clock_of(action, effect);
    order_watch(clock);
    clock_drop(clock);
    if (object_is(object, ROLE_EVENT))
        object->was_handed_out = true;
}

static void change_event(struct action *action, const struct effect *effect)
{
    struct object *event = action_object(action, effect->subject);
    if (object_is(event, ROLE_EVENT) && effect->verb == VERB_RESETS)
        events_reset(event);
    else if (object_is(event, ROLE_EVENT))
        events_complete(action, event, !effect_number(action->call, effect, KEY_DONE));
}

/* Before the command is placed, which is then no part of what is obscured. */
static void obscure(struct action *action)
{
    struct order *order = &action->space->order;
    const struct effect *obscures = function_effect(action->call->function, VERB_OBSCURES);
    if (obscures && action_succeeds(action) && effect_holds(action->call, obscures)) {
        order_obscure(order);
        if (effect_says(obscures, KEY_KIND, "lasting"))
            order->obscured = UINT64_MAX;
    }
    ARRAY_EACH(drop, action->drops)
        if (object_is(drop->object, ROLE_MEMORY) &&
            (drop->object->memory.is_watched || object_root(drop->object)->memory.is_watched ||
             drop_may_wait(drop)))
            order_obscure(order);
}

void commands_prepare(struct action *action)
{
    const struct call *call = action->call;
    if (action->is_stored)
        return;
    obscure(action);
    if (!action_does(action, VERB_ENQUEUES))
        conflicts_find(action);
    ARRAY_EACH(effect, call->function->meaning->effects) {
        if (!action_succeeds(action) || !effect_holds(call, effect))
            continue;
        if (effect->verb == VERB_ENQUEUES && action->queue && !action->command)
            enqueue(action, effect);
        else if (effect->verb == VERB_ENQUEUES)
            enqueue_unseen(action, effect);
        else if ((effect->verb == VERB_WAITS || effect->verb == VERB_POLLS) && !action->awaited)
            await(action, effect);
        else if (effect->verb == VERB_WATCHES)
            watch(action, effect);
        else if (effect->verb == VERB_COMPLETES || effect->verb == VERB_RESETS)
            change_event(action, effect);
    }
}

static bool saw_completion(const struct action *action)
{
    const struct call *call = action->call;
    const struct effect *polls = function_effect(call->function, VERB_POLLS);
    if (polls)
        return effect_holds(call, polls) && effect_number(call, polls, KEY_DONE);
    return action->awaited || action_does(action, VERB_WAITS);
}

/* An event may have got its command while the host was waiting for it, and a call may wait for
 * several things. */
static void complete_awaited(struct action *action)
{
    order_complete(action->awaited);
    bool was_unknown = action->awaits_unknown, is_first = true;
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        if ((effect->verb != VERB_WAITS && effect->verb != VERB_POLLS) ||
            !effect_holds(action->call, effect))
            continue;
        if (was_unknown || !is_first) {
            action->awaits_unknown &= !is_first;
            struct clock *clock = clock_of(action, effect);
            order_complete(clock);
            clock_drop(clock);
        }
        is_first = false;
    }
}

/* Through native handles, a wait in one API can be a wait for another's work. */
static void tell_other_apis(const struct action *action)
{
    struct process_model *process = action->space->process;
    order_complete(action->awaited_above);
    ARRAY_EACH(space, process->spaces)
        if (action->awaits_unknown || (*space != action->space && process->is_entangled))
            order_obscure(&(*space)->order);
}

void commands_finish(struct action *action)
{
    struct order *order = &action->space->order;
    if (action->command && !action_succeeds(action))
        action->command->is_void = true;
    ARRAY_EACH(made, action->made) {
        if (!object_is(*made, ROLE_EVENT))
            continue;
        const struct effect *creates = function_effect(action->call->function, VERB_CREATES);
        (*made)->command = creates && effect_says(creates, KEY_KIND, "user")
                               ? order_new_gate(order)
                               : command_hold(action->command);
    }
    if (action->call->has_returned && action_succeeds(action) && !action->is_stored &&
        saw_completion(action)) {
        complete_awaited(action);
        tell_other_apis(action);
    }
}
