#include "model/order/runs.h"

#include "model/order/conflicts.h"
#include "model/order/events.h"
#include "model/order/queues.h"
#include "model/order/recipe.h"

typedef ARRAY(struct command *) command_list;

/* The next object of the subject; NULL at the end. */
static struct object *next_owner(const struct action *action, const struct effect *effect,
                                 struct numbers *handles)
{
    for (uint64_t handle; numbers_next(handles, &handle);) {
        struct object *owner =
            space_find(action->space, handle, operand_object_type(effect->subject));
        if (owner)
            return owner;
    }
    return NULL;
}

#define EACH_OWNER(owner, action, effect)                                         \
    struct numbers handles_ = operand_numbers((action)->call, (effect)->subject); \
    for (struct object * owner; (owner = next_owner(action, effect, &handles_));) // NOLINT

static void find_freed(struct action *action, const struct stored_step *step)
{
    ARRAY_EACH(stored, step->accesses) {
        struct access access = *stored;
        access.object = space_find_address(action->space, access.region.start);
        /* The host may have that address now, unless the memory was freed after it was stored. */
        if (action->faulty_step || !access.object || !access.object->is_released ||
            access.route == BY_VALUE || access.object->released.time < step->origin.time)
            continue;
        object_hold(access.object);
        ARRAY_PUSH(action->accesses, access);
        action->faulty_step = step;
    }
}

static void use_if_destroyed(struct action *action, const struct effect *effect,
                             const struct stored_step *step, struct object *object)
{
    if (!object || !object->type->fragile)
        return;
    if (!object->is_released && object->type->dependent)
        object = object->parent;
    /* An earlier end was told when the step was stored. */
    if (object && object->is_released && object->released.time >= step->origin.time)
        ARRAY_PUSH(action->uses,
                   (struct use){object_hold(object), operand_member(effect->subject), step});
}

static void find_destroyed(struct action *action, const struct effect *effect,
                           const struct stored_step *step)
{
    use_if_destroyed(action, effect, step, step->kernel);
    use_if_destroyed(action, effect, step, step->recorded);
    use_if_destroyed(action, effect, step, step->reset);
    ARRAY_EACH(event, step->awaited)
        use_if_destroyed(action, effect, step, *event);
}

void runs_prepare(struct action *action, const struct effect *effect)
{
    EACH_OWNER(owner, action, effect)
    {
        if (!action->queue && object_is(owner->parent, ROLE_QUEUE))
            action->queue = object_hold(owner->parent);
        if (!owner->recipe)
            continue;
        ARRAY_EACH(step, owner->recipe->steps) {
            ARRAY_EACH(work, (*step)->work) {
                object_hold(work->kernel);
                ARRAY_PUSH(action->work, *work);
            }
            if (!action->is_judged || action->is_stored || owner->recipe->is_stale)
                continue;
            find_freed(action, *step);
            /* A graph may have copies of its own. */
            if (object_is(owner, ROLE_QUEUE))
                find_destroyed(action, effect, *step);
        }
    }
}

static struct object *lanes_of(const struct action *action)
{
    struct queue_state *queue = &action->queue->queue;
    if (queue->is_out_of_order)
        return action->queue;
    if (!queue->lanes) {
        queue->lanes = space_new_object(action->space, action->queue->type, "lanes", 0);
        queue->lanes->queue.is_out_of_order = true;
    }
    return queue->lanes;
}

/* False if one is not known. */
static bool join_awaited(const struct action *action, const struct stored_step *step)
{
    bool is_known = true;
    ARRAY_EACH(event, step->awaited)
        is_known &= events_join(action->space, *event);
    return is_known;
}

/* `done` has the run's start, and then its steps so far. */
static struct command *enqueue_step(struct action *action, struct recipe *recipe,
                                    const struct stored_step *step, const command_list *done)
{
    struct order *order = &action->space->order;
    bool is_obscure = step->obscures;
    order_join_command(order, recipe->is_serial ? ARRAY_LAST(*done) : done->items[0]);
    /* On an in-order queue a recipe never runs beside itself. */
    if (recipe->last_run && !action->queue->queue.is_out_of_order)
        order_join_command(order, recipe->last_run);
    ARRAY_EACH(earlier, step->after)
        if (*earlier < done->count)
            order_join_command(order, done->items[*earlier]);
    is_obscure |= !join_awaited(action, step);
    /* Where the order is not known, any step may come after any wait. */
    if (recipe->is_serial && done->count == 1)
        ARRAY_EACH(other, recipe->steps)
            is_obscure |= !join_awaited(action, *other);
    if (is_obscure)
        order_obscure(order);
    if (step->awaited.count)
        queues_hold_later(action, lanes_of(action));
    struct command *command = order_enqueue(order, lanes_of(action), step->marking);
    object_drop(command->queue);
    command->queue = object_hold(action->queue);
    command->origin = origin_of(action->call);
    command->stored = step->origin;
    command->kernel = object_hold(step->kernel);
    command->shows_on_host = true;
    return command;
}

static void run_step(struct action *action, const struct recipe *recipe,
                     const struct stored_step *step, struct command *command)
{
    if (!recipe->is_stale) {
        ARRAY_EACH(stored, step->accesses) {
            struct access access = *stored;
            access.object = space_find_address(action->space, access.region.start);
            if (access.object ? !access.object->is_released : !access_is_kernels(&access))
                conflicts_find_one(action, command, &access);
        }
    }
    ARRAY_EACH(event, step->awaited)
        object_note_use(*event, command);
    object_note_use(step->kernel, command);
    object_note_use(step->recorded, command);
    if (step->reset)
        events_reset(step->reset);
    if (step->recorded)
        events_record(action, step->recorded, command);
    if (step->watches)
        order_watch_command(&action->space->order, command);
}

void runs_enqueue(struct action *action, const struct effect *effect, struct command *start)
{
    command_list all = {0}, done = {0};
    EACH_OWNER(owner, action, effect)
    {
        struct recipe *recipe = owner->recipe;
        done.count = 0;
        ARRAY_PUSH(done, start);
        for (size_t i = 0; recipe && i < recipe->steps.count; i++) {
            struct command *command = enqueue_step(action, recipe, recipe->steps.items[i], &done);
            run_step(action, recipe, recipe->steps.items[i], command);
            ARRAY_PUSH(done, command);
            ARRAY_PUSH(all, command);
        }
        /* Where the order is not known, any signal may come after any step. */
        for (size_t i = 0; recipe && recipe->is_serial && i < recipe->steps.count; i++)
            if (recipe->steps.items[i]->recorded)
                events_record(action, recipe->steps.items[i]->recorded, ARRAY_LAST(done));
        /* A list that nobody waits for as a whole is over when its last step is. */
        if (done.count > 1) {
            object_note_use(owner, ARRAY_LAST(done));
            object_note_use(action->queue, ARRAY_LAST(done));
        }
    }
    if (effect_says(effect, KEY_KIND, "fenced"))
        order_join_queue(&action->space->order, action->queue);
    order_join_command(&action->space->order, start);
    /* One place stands for all the steps, or each would stay in every later clock. */
    struct object *lanes = action->queue->queue.lanes;
    if (lanes)
        order_join_queue(&action->space->order, lanes);
    ARRAY_EACH(command, all) {
        if (!lanes)
            order_join_command(&action->space->order, *command);
        command_drop(*command);
    }
    ARRAY_FREE(all);
    ARRAY_FREE(done);
}

void runs_finish(struct action *action, const struct effect *effect, struct command *end)
{
    EACH_OWNER(owner, action, effect)
    {
        if (!owner->recipe)
            continue;
        command_drop(owner->recipe->last_run);
        owner->recipe->last_run = command_hold(end);
    }
}
