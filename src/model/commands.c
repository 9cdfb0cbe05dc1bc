#include "model/commands.h"

#include "model/conflicts.h"

/* Joins the events or the queue that an operand names, and returns how many. */
static size_t join_all(struct action *action, const struct operand *operand)
{
    struct order *order = &action->space->order;
    struct numbers handles = operand_numbers(action->call, operand);
    size_t count = 0;
    for (uint64_t handle; numbers_next(&handles, &handle); count++) {
        struct object *object = space_find(action->space, handle, operand_object_type(operand));
        if (object_is(object, ROLE_EVENT) && object->command)
            order_join_command(order, object->command);
        else if (object_is(object, ROLE_QUEUE))
            order_join_queue(order, object);
        else
            action->awaits_unknown = true;
    }
    action->awaits_unknown |= handles.value.is_cut;
    return count;
}

static struct clock *clock_of(struct action *action, const struct operand *operand)
{
    join_all(action, operand);
    return order_join_end(&action->space->order);
}

static void await(struct action *action, const struct effect *effect)
{
    const struct thread *thread = action->call->thread;
    if (!action->thread->waits && thread->tid != thread->process->control.pid)
        action->space->background_wait = origin_of(action->call);
    action->awaited = clock_of(action, effect->subject);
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
    return action_does(action, VERB_RUNS);
}

static void enqueue(struct action *action, const struct effect *effect)
{
    const struct call *call = action->call;
    struct order *order = &action->space->order;
    const struct effect *marks = function_effect(call->function, VERB_MARKS);
    size_t listed = join_all(action, effect->operands[KEY_AFTER]);
    enum marking marking = marks && !listed ? MARKS_ALL_EARLIER : MARKS_NOTHING;
    if (marks && effect_number(call, marks, KEY_BARRIER))
        marking |= MARKS_BARRIER;
    /* An event that is not known may be another API's, and so may earlier work on a lent queue. */
    bool is_entangled = action->awaits_unknown || action->queue->wrapper;
    action->space->process->is_entangled |= is_entangled;
    if (is_entangled || action_does(action, VERB_OBSCURES) ||
        (action->queue->is_shared && !action->queue->native))
        order_obscure(order);
    struct command *command = action->command = order_enqueue(order, action->queue, marking);
    command->origin = origin_of(call);
    command->kernel = object_hold(action->kernel);
    command->shows_on_host = shows_on_host(action);
    command->has_event = operand_member(effect->operands[KEY_SIGNALS]) &&
                         call_number(call, operand_member(effect->operands[KEY_SIGNALS]));
    conflicts_find(action);
    if (effect_number(call, effect, KEY_BLOCKING)) {
        order_join_command(order, command);
        action->awaited = order_join_end(order);
    }
    order_tidy(order);
}

static void watch(struct action *action, const struct effect *effect)
{
    struct object *object = action_object(action, effect->subject);
    if (object_is(object, ROLE_MEMORY)) {
        object->memory.is_watched = true;
        return;
    }
    struct clock *clock = clock_of(action, effect->subject);
    order_watch(clock);
    clock_drop(clock);
    if (object_is(object, ROLE_EVENT))
        object->was_handed_out = true;
}

static void complete(struct action *action, const struct effect *effect)
{
    struct object *event = action_object(action, effect->subject);
    if (object_is(event, ROLE_EVENT) && event->command)
        conflicts_open_gate(action, event->command, !effect_number(action->call, effect, KEY_DONE));
}

void commands_prepare(struct action *action)
{
    const struct call *call = action->call;
    ARRAY_EACH(drop, action->drops)
        if (object_is(drop->object, ROLE_MEMORY) &&
            (drop->object->memory.is_watched || object_root(drop->object)->memory.is_watched))
            order_obscure(&action->space->order);
    if (!action_does(action, VERB_ENQUEUES))
        conflicts_find(action);
    ARRAY_EACH(effect, call->function->meaning->effects) {
        if (!action_succeeds(action) || !effect_holds(call, effect))
            continue;
        if (effect->verb == VERB_ENQUEUES && action->queue && !action->command)
            enqueue(action, effect);
        else if (effect->verb == VERB_ENQUEUES)
            order_obscure(&action->space->order);
        else if ((effect->verb == VERB_WAITS || effect->verb == VERB_POLLS) && !action->awaited)
            await(action, effect);
        else if (effect->verb == VERB_WATCHES)
            watch(action, effect);
        else if (effect->verb == VERB_COMPLETES)
            complete(action, effect);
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
        (*made)->command = creates && strcmp(effect_word(creates, KEY_KIND), "user") == 0
                               ? order_new_gate(order)
                               : command_hold(action->command);
    }
    if (action->call->has_returned && action_succeeds(action) && saw_completion(action)) {
        order_complete(action->awaited);
        tell_other_apis(action);
    }
}
