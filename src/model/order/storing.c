#include "model/order/storing.h"

#include "model/order/queues.h"
#include "model/order/recipe.h"

enum { INNER_LIMIT = 1 << 16 };

static struct recipe *capture_of(const struct object *object)
{
    return object && object->recipe && object->recipe->is_capturing ? object->recipe : NULL;
}

static bool is_ordering(const struct effect *effect)
{
    return effect->verb == VERB_ENQUEUES || effect->verb == VERB_APPENDS;
}

/* A queue that waits for an event of a capture becomes part of that capture. */
static void draw_in(struct action *action, const struct effect *enqueues)
{
    struct object *event = action_object(action, enqueues->operands[KEY_AFTER]);
    if (capture_of(event) && !capture_of(action->queue) && action_succeeds(action))
        recipe_give(action->queue, event->recipe);
}

void storing_prepare(struct action *action)
{
    const struct effect *enqueues = function_effect(action->call->function, VERB_ENQUEUES);
    struct object *queue = action->queue;
    if (queue && enqueues && action->space->has_captures)
        draw_in(action, enqueues);
    action->is_stored = action_does(action, VERB_APPENDS) ||
                        (queue && enqueues && (queue->queue.is_deferred || capture_of(queue)));
    struct object *event = enqueues ? action_object(action, enqueues->operands[KEY_RECORDS]) : NULL;
    if (event && !action->is_stored && action_succeeds(action))
        recipe_give(event, NULL);
}

/* Within a capture an event is only a link between steps, unless it is `external`. */
static bool links_by_events(const struct action *action, const struct effect *effect)
{
    return effect->verb == VERB_ENQUEUES && capture_of(action->queue) &&
           !effect_number(action->call, effect, KEY_EXTERNAL);
}

static void add_order(struct action *action, const struct effect *effect, struct recipe *recipe,
                      struct stored_step *step)
{
    const struct operand *after = effect->operands[KEY_AFTER];
    bool links = links_by_events(action, effect);
    struct numbers handles = operand_numbers(action->call, after);
    for (uint64_t handle; numbers_next(&handles, &handle);) {
        struct object *earlier = space_find(action->space, handle, operand_object_type(after));
        if (object_is(earlier, ROLE_EVENT) && !links)
            ARRAY_PUSH(step->awaited, object_hold(earlier));
        else if (earlier && earlier->step && earlier->step < recipe->steps.count)
            ARRAY_PUSH(step->after, earlier->step);
        else
            recipe->is_serial = true;
    }
    struct object *event = action_object(action, effect->operands[KEY_RECORDS]);
    if (object_is(event, ROLE_EVENT) && links) {
        recipe_give(event, recipe);
        event->step = recipe->steps.count;
    } else if (object_is(event, ROLE_EVENT) && !step->recorded) {
        step->recorded = object_hold(event);
    }
}

/* What is at fault already was told at this call. */
static void add_accesses(const struct action *action, struct stored_step *step)
{
    ARRAY_EACH(each, action->accesses) {
        struct access access = *each;
        if (!access.is_address || access.is_null || access.passes_end ||
            access.route == BY_ALLOCATION || (access.object && access.object->is_released))
            continue;
        access.object = NULL;
        ARRAY_PUSH(step->accesses, access);
    }
}

/* A recipe inside another is one step of it. */
static void add_inner_accesses(const struct action *action, const struct effect *runs,
                               struct stored_step *step)
{
    const struct object *inner = action_object(action, runs->subject);
    const struct recipe *recipe = inner ? inner->recipe : NULL;
    if (!recipe || recipe->is_stale || recipe->number <= action->space->revised_recipes)
        return;
    ARRAY_EACH(each, recipe->steps) {
        step->obscures |= (*each)->obscures || (*each)->awaited.count || (*each)->recorded;
        for (size_t i = 0;
             *each != step && i < (*each)->accesses.count && step->accesses.count < INNER_LIMIT;
             i++)
            ARRAY_PUSH(step->accesses, (*each)->accesses.items[i]);
    }
}

static void describe_step(struct action *action, struct recipe *recipe, struct stored_step *step)
{
    const struct call *call = action->call;
    bool has_order = false;
    ARRAY_EACH(effect, call->function->meaning->effects) {
        if (!effect_holds(call, effect))
            continue;
        step->obscures |= effect->verb == VERB_OBSCURES;
        has_order |= effect->verb == VERB_ENQUEUES ||
                     (effect->verb == VERB_APPENDS && effect->operands[KEY_AFTER]);
        if (is_ordering(effect))
            add_order(action, effect, recipe, step);
        else if (effect->verb == VERB_RUNS)
            add_inner_accesses(action, effect, step);
        else if (effect->verb == VERB_RESETS && !step->reset)
            step->reset = object_hold(action_object(action, effect->subject));
    }
    step->marking = action_marking(action, step->awaited.count);
    step->watches = action_does(action, VERB_WATCHES);
    if (has_order)
        add_accesses(action, step);
    else
        recipe->is_serial = true;
}

void storing_apply(struct action *action)
{
    const struct effect *appends = function_effect(action->call->function, VERB_APPENDS);
    struct object *owner = appends ? action_object(action, appends->subject) : action->queue;
    struct stored_step *step = NEW(struct stored_step);
    *step = (struct stored_step){.holds = 1,
                                 .origin = origin_of(action->call),
                                 .work = action->work,
                                 .kernel = object_hold(action->kernel)};
    action->work = (work_list){0};
    struct recipe *recipe = owner && owner->recipe ? owner->recipe : recipe_new(action->space);
    ARRAY_PUSH(recipe->steps, step);
    if (owner && owner->recipe != recipe)
        recipe_give(owner, recipe);
    else if (owner)
        recipe->holds++;
    describe_step(action, recipe, step);
    if (object_is(owner, ROLE_QUEUE) && !owner->queue.is_out_of_order && owner->step)
        ARRAY_PUSH(step->after, owner->step);
    action->step = recipe->steps.count;
    if (object_is(owner, ROLE_QUEUE))
        owner->step = action->step;
    recipe_drop(recipe);
}

static void give_new(struct object *object, struct recipe *recipe)
{
    recipe_give(object, recipe);
    recipe_drop(recipe);
}

static void begin_capture(struct action *action, const struct effect *effect)
{
    struct object *queue = queues_find(action, effect->subject),
                  *graph = action_object(action, effect->operands[KEY_PARENT]);
    if (!queue)
        return;
    if (graph && graph->recipe)
        recipe_give(queue, graph->recipe);
    else
        give_new(queue, recipe_new(action->space));
    if (graph)
        recipe_give(graph, queue->recipe);
    queue->recipe->is_lent = effect->operands[KEY_PARENT];
    queue->recipe->is_serial |= queue->recipe->is_lent;
    queue->recipe->is_capturing = action->space->has_captures = true;
}

static struct object *owner_of(const struct action *action, const struct operand *operand)
{
    return operand_is_queue(action, operand) ? queues_find(action, operand)
                                             : action_object(action, operand);
}

static void revise(struct action *action, const struct effect *effect)
{
    struct object *owner = owner_of(action, effect->subject),
                  *like = action_object(action, effect->operands[KEY_LIKE]);
    const char *kind = effect_word(effect, KEY_KIND);
    if (strcmp(kind, "step") == 0)
        action->space->revised_recipes = action->space->recipes;
    else if (owner && like && like->recipe)
        give_new(owner, recipe_copy(action->space, like->recipe));
    else if (owner && strcmp(kind, "empty") == 0)
        recipe_give(owner, NULL);
    else if (owner && owner->recipe)
        *(strcmp(kind, "order") == 0 ? &owner->recipe->is_serial : &owner->recipe->is_stale) = true;
}

/* A new object has a copy of the recipe that it is `like`, or the very one that it is `from`. */
static void inherit(struct action *action, const struct effect *effect)
{
    struct object *like = action_object(action, effect->operands[KEY_LIKE]);
    struct recipe *captured = capture_of(queues_find(action, effect->operands[KEY_FROM]));
    ARRAY_EACH(made, action->made) {
        if (like && like->recipe)
            give_new(*made, recipe_copy(action->space, like->recipe));
        if (captured) {
            recipe_give(*made, captured);
            (*made)->is_borrowed |= captured->is_lent;
        }
    }
}

void storing_finish(struct action *action)
{
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        /* A capture that has gone wrong ends all the same. */
        if (effect->verb == VERB_SEALS && capture_of(queues_find(action, effect->subject)))
            queues_find(action, effect->subject)->recipe->is_capturing = false;
        if (!action_succeeds(action) || !effect_holds(action->call, effect))
            continue;
        if (effect->verb == VERB_CAPTURES)
            begin_capture(action, effect);
        else if (effect->verb == VERB_REVISES)
            revise(action, effect);
        else if (effect->verb == VERB_CREATES || effect->verb == VERB_LENDS)
            inherit(action, effect);
    }
    if (action->is_stored)
        ARRAY_EACH(made, action->made)
            (*made)->step = action->step;
}
