#include "model/gaps.h"

#include "model/order/conflicts.h"
#include "model/order/queues.h"

typedef ARRAY(struct object *) object_list;

static void gather(struct object *object, void *list)
{
    ARRAY_PUSH(*(object_list *)list, object_hold(object));
}

/* A queue keeps its number, and so its one row in a timeline. */
static void keep_number(const struct object *queue)
{
    *map_slot_number(&queue->space->queue_numbers, queue->handle) =
        queue->is_released || queue->noun != queue->type->noun ? NULL
                                                               : (void *)(uintptr_t)queue->number;
}

static void forget_objects(struct space *space)
{
    object_list objects = {0};
    space_each(space, gather, &objects);
    ARRAY_EACH(object, objects) {
        if (object_is(*object, ROLE_QUEUE))
            keep_number(*object);
        space_forget(*object);
        object_drop(*object);
    }
    ARRAY_FREE(objects);
}

static void forget_work(struct space *space)
{
    struct order *order = &space->order;
    ARRAY_EACH(command, order->pending)
        order_join_command(order, *command);
    struct clock *all = order_join_end(order);
    order_complete(all);
    clock_drop(all);
    order->links.count = order->sweep_at = 0;
    order_tidy(order);
    conflicts_free(space);
}

void gaps_forget(struct process_model *process)
{
    process->has_gap = true;
    process->gap_end = INT64_MAX;
    /* An API may have been handed another's queue. */
    process->is_entangled = true;
    ARRAY_EACH(space, process->spaces) {
        forget_work(*space);
        forget_objects(*space);
    }
}

/* An earlier queue may be capturing, or be held up by an event that the host has yet to signal. */
static void doubt_order(struct space *space)
{
    const struct process *process = space->process->process;
    uint64_t hidden_since = process->control.hidden_order_ticks;
    if ((process->control.flags & PROCESS_FORKED) ||
        (hidden_since && process_time(process, hidden_since) <= space->process->gap_end))
        space->order.obscured = UINT64_MAX;
}

static void describe_stand_in(struct object *object)
{
    const struct object_type *type = object->type;
    object->is_borrowed = object->is_earlier = true;
    object->references = 1;
    if (type->role == ROLE_KERNEL) {
        object->kernel.readers = UINT64_MAX;
        return;
    }
    if (type->role == ROLE_EVENT)
        object->is_blank = true;
    else if (type->shared_default)
        object->queue.sharing = FOLLOWS_DEFAULT;
    doubt_order(object->space);
}

static void add_stand_in(struct space *space, const struct object_type *type, uint64_t handle)
{
    bool is_followed =
        type->role == ROLE_QUEUE || type->role == ROLE_EVENT || type->role == ROLE_KERNEL;
    if (!is_followed || !handle || handle == type->shared_default ||
        handle == type->thread_default || space_find(space, handle, type))
        return;
    /* It is a handle of the wrong type. */
    const struct object *other = space_find(space, handle, NULL);
    if (other && !other->is_released && !other->is_borrowed)
        return;
    uint64_t number =
        type->role == ROLE_QUEUE ? (uintptr_t)map_get_number(&space->queue_numbers, handle) : 0;
    struct object *object = space_new_object(space, type, type->noun, handle);
    if (number)
        object->number = number;
    describe_stand_in(object);
    space_add(object);
    object_drop(object);
}

static void add_stand_ins(const struct action *action, const struct member *param)
{
    const struct type *type = param->type->object ? param->type : param->type->target;
    if (!type || !type->object || param->is_output)
        return;
    struct numbers handles = {.value = call_value(action->call, param)};
    bool is_unread = type != param->type && value_is_address(&handles.value);
    for (uint64_t handle; !is_unread && numbers_next(&handles, &handle);)
        add_stand_in(action->space, type->object, handle);
}

void gaps_prepare(struct action *action)
{
    const struct function *function = action->call->function;
    if (action->call->begin < action->space->process->gap_end)
        action->space->process->gap_end = action->call->begin;
    /* Which context a thread has is not known, so any two may be one. */
    action->space->has_blurred_contexts = true;
    /* Letting go of an unknown handle says nothing, and a note that lends one says more. */
    if (function->meaning->verbs & (VERB_BIT(RELEASES) | VERB_BIT(DESTROYS)) ||
        (function->is_note && function_does(function, VERB_LENDS)))
        return;
    ARRAY_EACH(param, function->params)
        add_stand_ins(action, param);
    /* An earlier graph may signal events, and wait for them. */
    const struct effect *runs = function_effect(function, VERB_RUNS);
    const struct object *owner = runs ? action_object(action, runs->subject) : NULL;
    if (runs && !(owner && owner->recipe))
        order_obscure(&action->space->order);
}

static bool is_earlier(const struct object *object)
{
    return !object || object->is_earlier;
}

/* What is made from an earlier object has traits of that one. */
static void see_made(const struct action *action, const struct effect *creates, struct object *made)
{
    const struct operand *like = creates->operands[KEY_LIKE],
                         *parent = creates->operands[KEY_PARENT];
    /* It may be the very handle that the program had, with one more reference. */
    if (creates->operands[KEY_NATIVE] && !made->native)
        made->is_borrowed = true;
    if (object_is(made, ROLE_KERNEL)) {
        made->is_earlier = like && is_earlier(action_object(action, like));
        if (is_earlier(made->parent))
            made->kernel.readers = UINT64_MAX;
    } else if (object_is(made, ROLE_EVENT) && parent && is_earlier(made->parent)) {
        doubt_order(made->space);
    }
}

static void abandon(struct object *object, void *origin)
{
    if (!object->is_released && !object->released.function)
        object->released = *(const struct origin *)origin;
}

void gaps_finish(struct action *action)
{
    const struct call *call = action->call;
    if (!action_succeeds(action) && call_excuse(call) < EXCUSE_BROKEN)
        return;
    const struct effect *creates = function_effect(call->function, VERB_CREATES);
    ARRAY_EACH(made, action->made)
        if (creates)
            see_made(action, creates, *made);
    /* A context takes with it what was made in it, and the gap may have made it a thread's. */
    if (action_does(action, VERB_CLEARS) || action_does(action, VERB_ABANDONS)) {
        struct origin origin = origin_of(call);
        space_each(action->space, abandon, &origin);
        order_obscure(&action->space->order);
    }
}
