#include "model/contexts.h"

static struct object *find_context(const struct space *space, uint64_t handle)
{
    struct object *context = space_find(space, handle, space->context_type);
    return object_is(context, ROLE_CONTEXT) ? context : NULL;
}

/* A runtime may have given the thread a context in a way that no hook sees. */
struct object *contexts_current(const struct action *action)
{
    const struct thread_model *thread = action->thread;
    uint64_t handle = thread->contexts[thread->context_depth % CONTEXT_STACK_SIZE];
    return find_context(action->space, handle ? handle : action->space->last_context);
}

bool contexts_are_one(const struct space *space, const struct object *a, const struct object *b)
{
    return a == b || !a || !b || space->has_blurred_contexts;
}

static void select_context(struct action *action, const struct effect *effect)
{
    struct thread_model *thread = action->call->thread->model;
    uint64_t handle = 0;
    operand_number(action->call, effect->subject, &handle);
    uint64_t *top = &thread->contexts[thread->context_depth % CONTEXT_STACK_SIZE];
    if (effect_says(effect, KEY_KIND, "pop")) {
        if (handle && handle != *top)
            return;
        *top = 0;
        thread->context_depth -= thread->context_depth > 0;
        return;
    }
    thread->context_depth += effect_says(effect, KEY_KIND, "push");
    thread->contexts[thread->context_depth % CONTEXT_STACK_SIZE] = handle;
    if (handle)
        action->space->last_context = handle;
}

struct sweep {
    const struct object *context;
    ARRAY(struct object *) contents;
};

static void gather(struct object *object, void *context)
{
    struct sweep *sweep = context;
    if (object->context == sweep->context && !object->is_released)
        ARRAY_PUSH(sweep->contents, object_hold(object));
}

/* A runtime lets go of its context at exit, before the program's own destructors have run. So if
 * the context is not `destroyed`, its contents only learn of it, and may still be freed. */
static void sweep_context(struct action *action, struct object *context, bool destroyed)
{
    struct sweep sweep = {context, {0}};
    space_each(action->space, gather, &sweep);
    ARRAY_EACH(each, sweep.contents) {
        if (destroyed && (*each)->is_borrowed)
            space_forget(*each);
        else if (destroyed)
            space_release(*each, origin_of(action->call));
        else if (!(*each)->released.function)
            (*each)->released = origin_of(action->call);
        object_drop(*each);
    }
    ARRAY_FREE(sweep.contents);
    ARRAY_EACH(queue, action->space->busy_queues) {
        if ((*queue)->context != context)
            continue;
        order_join_queue(&action->space->order, *queue);
        struct clock *work = order_join_end(&action->space->order);
        order_complete(work);
        clock_drop(work);
    }
}

/* The subject is a context, or the number of a device whose own context is meant. */
static struct object *subject_of(const struct action *action, const struct effect *effect)
{
    uint64_t device = 0;
    if (operand_object_type(effect->subject))
        return action_object(action, effect->subject);
    operand_number(action->call, effect->subject, &device);
    return map_get_number(&action->space->device_contexts, device);
}

static void adopt(struct action *action, struct object *context, uint64_t device)
{
    struct object **slot =
        (struct object **)map_slot_number(&action->space->device_contexts, device);
    if (*slot != context) {
        object_drop(*slot);
        *slot = object_hold(context);
    }
    context->adoptions++;
    if (!action->space->last_context)
        action->space->last_context = context->handle;
}

void contexts_change(struct action *action, const struct effect *effect)
{
    if (effect->verb == VERB_SELECTS) {
        select_context(action, effect);
        return;
    }
    struct object *context = subject_of(action, effect);
    if (!object_is(context, ROLE_CONTEXT))
        return;
    if (effect->verb == VERB_ADOPTS)
        adopt(action, context, effect_number(action->call, effect, KEY_DEVICE));
    else if (effect->verb == VERB_CLEARS)
        sweep_context(action, context, true);
    else if (context->adoptions && --context->adoptions == 0)
        sweep_context(action, context, false);
}
