#include "model/steps.h"

#include "model/arguments.h"
#include "model/contexts.h"
#include "model/creation.h"
#include "model/facts.h"
#include "model/gaps.h"
#include "model/lifetime.h"
#include "model/order/commands.h"
#include "model/order/queues.h"
#include "model/order/runs.h"
#include "model/order/storing.h"
#include "model/parameters.h"
#include "model/ranges.h"

typedef void effect_handler(struct action *, const struct effect *);

static uint64_t verbs_of(const struct action *action)
{
    return action->call->function->meaning->verbs;
}

/* Gives `handle` each effect that has one of these verbs, and holds. */
__attribute__((always_inline)) static inline void on(struct action *action, uint64_t verbs,
                                                     effect_handler *handle)
{
    if (verbs_of(action) & verbs)
        ARRAY_EACH(effect, action->call->function->meaning->effects)
            if ((verbs >> effect->verb & 1) && effect_holds(action->call, effect))
                handle(action, effect);
}

static bool is_ordered(const struct action *action)
{
    return action->is_judged && (verbs_of(action) & ~IDLE_VERBS);
}

static void find_queue(struct action *action, const struct effect *effect)
{
    if (!action->queue)
        action->queue = object_hold(queues_find(action, effect->subject));
}

static void prepare_launch(struct action *action, const struct effect *effect)
{
    struct object *kernel = action_object(action, effect->subject);
    if (action->kernel || !object_is(kernel, ROLE_KERNEL))
        return;
    action->kernel = object_hold(kernel);
    ARRAY_PUSH(action->work, (struct work){.kernel = object_hold(kernel)});
    if (action->is_judged)
        arguments_add_accesses(action);
}

void steps_prepare(struct action *action)
{
    const struct call *call = action->call;
    if (action->is_judged)
        lifetime_find_uses(action);
    on(action, VERB_BIT(ENQUEUES), find_queue);
    if (verbs_of(action) & (VERB_BIT(ENQUEUES) | VERB_BIT(APPENDS)))
        storing_prepare(action);
    if (action->is_judged)
        on(action, VERB_BIT(SETS_ARGUMENT), arguments_prepare_set);
    on(action, VERB_BIT(LAUNCHES), prepare_launch);
    if (action->is_judged && action->kernel)
        on(action, VERB_BIT(PASSES), parameters_add_accesses);
    on(action, VERB_BIT(RUNS), runs_prepare);
    if (!action->is_stored)
        on(action, VERB_BIT(RELEASES) | VERB_BIT(DESTROYS) | VERB_BIT(FREES),
           lifetime_prepare_drop);
    if (!call->is_beneath && (verbs_of(action) & RANGES_VERBS))
        ranges_prepare(action);
    if (call->has_returned && (verbs_of(action) & CREATION_VERBS))
        creation_prepare(action);
    if (action->is_judged)
        action->space->order.links.count = 0;
    if (is_ordered(action))
        commands_prepare(action);
}

static void change_span(struct action *action, const struct effect *effect)
{
    struct thread_model *thread = action->call->thread->model;
    unsigned *depth = effect_says(effect, KEY_KIND, "wait") ? &thread->waits : &thread->tasks;
    if (effect->verb == VERB_BEGINS)
        ++*depth;
    else if (*depth)
        --*depth;
}

static void retain(struct action *action, const struct effect *effect)
{
    lifetime_retain(action, effect, 1);
}

/* Where the runtime is gone, the program has still done its part. */
static bool drops_count(const struct action *action)
{
    return action_succeeds(action) || call_excuse(action->call) >= EXCUSE_BROKEN;
}

void steps_apply(struct action *action)
{
    ARRAY_EACH(access, action->accesses)
        if (object_is(access->object, ROLE_MEMORY))
            access->object->memory.was_seen_free = false;
    if (drops_count(action)) {
        on(action, VERB_BIT(ABANDONS) | VERB_BIT(CLEARS), contexts_change);
        if (action->drops.count)
            lifetime_apply_drops(action);
    }
    if (!action_succeeds(action))
        return;
    on(action, VERB_BIT(RETAINS), retain);
    on(action, VERB_BIT(UNMAPS), ranges_apply_unmap);
    on(action, VERB_BIT(ELUDES), facts_learn_of_unseen);
    on(action, VERB_BIT(DESCRIBES), facts_learn);
    on(action, VERB_BIT(BEGINS) | VERB_BIT(ENDS), change_span);
    if (action->is_stored)
        storing_apply(action);
    if (action->made.count && action->call->function->is_note)
        creation_finish(action);
}

static void undo_retain(struct action *action, const struct effect *effect)
{
    lifetime_retain(action, effect, -1);
}

static void finish_failure(struct action *action)
{
    if (!drops_count(action))
        lifetime_undo_drops(action);
    if (!action->was_complete)
        on(action, VERB_BIT(RETAINS), undo_retain);
    action->space->late_questions += is_late_question(action->call->function, action->call->status);
}

void steps_finish(struct action *action)
{
    if (!action->was_complete)
        creation_prepare(action);
    if (action_succeeds(action))
        on(action, VERB_BIT(MAPS), ranges_finish_map);
    else
        finish_failure(action);
    if (action->is_judged && action_succeeds(action))
        on(action, VERB_BIT(SETS_ARGUMENT), arguments_set);
    if (is_ordered(action))
        commands_finish(action);
    if ((verbs_of(action) & STORING_VERBS) || action->is_stored)
        storing_finish(action);
    if (action->space->process->has_gap)
        gaps_finish(action);
    if (action->made.count)
        creation_finish(action);
    if (drops_count(action))
        on(action, VERB_BIT(SELECTS) | VERB_BIT(ADOPTS), contexts_change);
}

bool steps_are_needless(const struct space *space, const struct call *call)
{
    if (call->failed || space->process->has_gap || facts_may_come_from(call))
        return false;
    return call->is_beneath || lifetime_uses_are_alive(space, call);
}
