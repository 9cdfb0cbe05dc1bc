#include "model/order/queues.h"

#include "model/contexts.h"

static const struct object_type *queue_type(const struct action *action,
                                            const struct operand *operand)
{
    const struct object_type *type = operand_object_type(operand);
    if (!type && operand && !operand_member(operand))
        type = action->space->schema->default_queue_type;
    return type && type->role == ROLE_QUEUE ? type : NULL;
}

bool operand_is_queue(const struct action *action, const struct operand *operand)
{
    return queue_type(action, operand);
}

static struct object *default_queue(const struct action *action, const struct object_type *type,
                                    bool is_threads)
{
    struct space *space = action->space;
    struct object *context = contexts_current(action);
    const uint64_t key[] = {context && !(is_threads && space->process->has_gap) ? context->number
                                                                                : 0,
                            is_threads ? action->call->thread->number : 0};
    struct object **slot = (struct object **)map_slot(&space->default_queues, key, sizeof key);
    if (*slot)
        return *slot;
    struct object *queue = *slot =
        is_threads ? space_new_object(space, type, type->thread_noun, type->thread_default)
                   : space_new_object(space, type, type->shared_noun, type->shared_default);
    queue->is_borrowed = true;
    queue->context = object_hold(context);
    queue->queue.sharing = is_threads ? FOLLOWS_DEFAULT : IS_DEFAULT;
    return queue;
}

struct object *queues_find(const struct action *action, const struct operand *operand)
{
    const struct object_type *type = queue_type(action, operand);
    uint64_t handle;
    if (!type || !operand_number(action->call, operand, &handle))
        return NULL;
    const struct effect *implies = function_effect(action->call->function, VERB_IMPLIES);
    if (!handle && !(implies && operand_number(action->call, implies->subject, &handle)))
        handle = type->shared_default;
    if (handle && (handle == type->shared_default || handle == type->thread_default))
        return default_queue(action, type, handle == type->thread_default);
    return space_find(action->space, handle, type);
}

/* Also lets go of the queues that have run dry. `partner` is NULL for all of the context's. */
static void join_busy(struct space *space, const struct object *context,
                      const struct object *partner)
{
    size_t kept = 0;
    ARRAY_EACH(each, space->busy_queues) {
        struct object *queue = *each;
        if (timeline_is_complete(queue->queue.timeline)) {
            queue->queue.is_busy = false;
            object_drop(queue);
            continue;
        }
        space->busy_queues.items[kept++] = queue;
        bool is_partner =
            !partner ||
            (queue != partner && queue->queue.sharing &&
             (queue->queue.sharing == IS_DEFAULT || partner->queue.sharing == IS_DEFAULT));
        if (is_partner && contexts_are_one(space, queue->context, context) &&
            !(partner && timeline_follows(partner->queue.timeline, queue->queue.timeline)))
            order_join_queue(&space->order, queue);
    }
    space->busy_queues.count = kept;
}

void queues_join_partners(struct space *space, struct object *queue)
{
    if (space->crossing)
        order_join_command(&space->order, space->crossing);
    if (queue->queue.sharing)
        join_busy(space, queue->context, queue);
}

void queues_join_context(struct space *space, const struct object *context)
{
    if (space->crossing)
        order_join_command(&space->order, space->crossing);
    join_busy(space, context, NULL);
}

/* A copy that blocks is serialised with the work of every device that it touches. */
bool queues_are_crossed(const struct action *action)
{
    const struct function *function = action->call->function;
    const struct effect *marks = function_effect(function, VERB_MARKS),
                        *enqueues = function_effect(function, VERB_ENQUEUES);
    if (marks && effect_says(marks, KEY_KIND, "everywhere"))
        return true;
    if (!enqueues->operands[KEY_STAGED] || !enqueues->operands[KEY_BLOCKING])
        return false;
    ARRAY_EACH(access, action->accesses)
        if (access->object && access->object->memory.kind == MEMORY_DEVICE &&
            !contexts_are_one(action->space, access->object->context, action->queue->context))
            return true;
    return false;
}

void queues_note_busy(struct space *space, struct object *queue)
{
    if (queue->queue.is_busy || !space->schema->waits_for_contexts)
        return;
    queue->queue.is_busy = true;
    ARRAY_PUSH(space->busy_queues, object_hold(queue));
}

void queues_hold_later(const struct action *action, struct object *queue)
{
    if (!queue->queue.starts_in_order || !queue->queue.is_out_of_order)
        return;
    struct command *wait = order_enqueue(&action->space->order, queue, MARKS_BARRIER);
    wait->origin = origin_of(action->call);
    command_drop(wait);
}
