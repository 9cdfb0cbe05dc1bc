#include "model/replay.h"

#include "model/arguments.h"
#include "model/commands.h"
#include "model/conflicts.h"
#include "model/contexts.h"
#include "model/creation.h"
#include "model/facts.h"
#include "model/gaps.h"
#include "model/lifetime.h"
#include "model/parameters.h"
#include "model/queues.h"
#include "model/ranges.h"
#include "model/runs.h"
#include "model/storing.h"

struct replay {
    struct reader *reader;
    struct observer *const *observers;
    size_t observer_count;
    const char *apis;
    enum model_depth depth;
    uint64_t verbs; /* those that matter at this depth */
    struct action *spare;
    struct plain_calls plain;
};

/* They make nothing, free nothing, and have no part in the order of commands. */
#define IDLE_VERBS \
    (VERB_BIT(SETS_ARGUMENT) | VERB_BIT(PROBES) | VERB_BIT(TOLERATES) | VERB_BIT(DEPRECATED))

#define TELL(replay, event, ...)                                                      \
    do {                                                                              \
        for (size_t i_ = 0; i_ < (replay)->observer_count; i_++)                      \
            if ((replay)->observers[i_]->event)                                       \
                (replay)->observers[i_]->event((replay)->observers[i_], __VA_ARGS__); \
    } while (0)

static void ask_for_plain_calls(struct replay *replay)
{
    for (size_t i = 0; i < replay->observer_count; i++)
        if (!replay->observers[i]->plain_calls)
            return;
    replay->plain.other_verbs = ~(IDLE_VERBS | VERB_BIT(POLLS) | VERB_BIT(IMPLIES));
    if (replay->depth != MODEL_ORDER && !replay->apis)
        reader_gather_plain_calls(replay->reader, &replay->plain);
}

struct replay *replay_new(struct reader *reader, struct observer *const *observers, size_t count,
                          const char *apis)
{
    struct replay *replay = NEW(struct replay);
    *replay = (struct replay){
        .reader = reader, .observers = observers, .observer_count = count, .apis = apis};
    for (size_t i = 0; i < count; i++)
        if (observers[i]->depth > replay->depth)
            replay->depth = observers[i]->depth;
    const uint64_t of_order = VERB_BIT(SETS_ARGUMENT) | VERB_BIT(WAITS) | VERB_BIT(POLLS) |
                              VERB_BIT(PROBES) | VERB_BIT(IMPLIES);
    replay->verbs = replay->depth == MODEL_ORDER     ? UINT64_MAX
                    : replay->depth == MODEL_OBJECTS ? ~of_order
                                                     : 0;
    ask_for_plain_calls(replay);
    return replay;
}

void replay_free(struct replay *replay)
{
    while (replay->spare) {
        struct action *action = replay->spare;
        replay->spare = action->next_spare;
        action_free(action);
    }
    free(replay);
}

static bool is_modelled(const struct replay *replay, const struct call *call)
{
    return (call->function->meaning->verbs & replay->verbs) || replay->depth == MODEL_ORDER;
}

/* Order and arguments are of no use beneath the API at which faults are judged. */
static bool is_judged(const struct replay *replay, const struct call *call)
{
    return replay->depth == MODEL_ORDER && !call->is_beneath;
}

static void prepare_launch(struct action *action, const struct effect *effect, bool judged)
{
    struct object *kernel = action_object(action, effect->subject);
    if (action->kernel || !object_is(kernel, ROLE_KERNEL))
        return;
    action->kernel = object_hold(kernel);
    ARRAY_PUSH(action->work, (struct work){.kernel = object_hold(kernel)});
    if (judged)
        arguments_add_accesses(action);
}

static void prepare_effect(struct action *action, const struct effect *effect, bool judged)
{
    switch (effect->verb) {
    case VERB_LAUNCHES:
        prepare_launch(action, effect, judged);
        break;
    case VERB_PASSES:
        if (action->kernel && judged)
            parameters_add_accesses(action, effect);
        break;
    case VERB_RUNS:
        runs_prepare(action, effect, judged && !action->is_stored);
        break;
    case VERB_RELEASES:
    case VERB_DESTROYS:
    case VERB_FREES:
        if (!action->is_stored)
            lifetime_prepare_drop(action, effect);
        break;
    case VERB_SETS_ARGUMENT:
        if (judged)
            arguments_prepare_set(action, effect);
        break;
    default:
        break;
    }
}

static void find_queue(struct action *action)
{
    ARRAY_EACH(effect, action->call->function->meaning->effects)
        if (effect->verb == VERB_ENQUEUES && !action->queue && effect_holds(action->call, effect))
            action->queue = object_hold(queues_find(action, effect->subject));
    storing_prepare(action);
}

static void prepare(const struct replay *replay, struct action *action)
{
    const struct call *call = action->call;
    uint64_t verbs = call->function->meaning->verbs;
    bool judged = is_judged(replay, call);
    if (judged)
        lifetime_find_uses(action);
    if (verbs & (VERB_BIT(ENQUEUES) | VERB_BIT(APPENDS)))
        find_queue(action);
    ARRAY_EACH(effect, call->function->meaning->effects)
        if (effect_holds(call, effect))
            prepare_effect(action, effect, judged);
    if (!call->is_beneath && (verbs & RANGES_VERBS))
        ranges_prepare(action);
    if (call->has_returned && (verbs & CREATION_VERBS))
        creation_prepare(action);
    if (judged)
        action->space->order.links.count = 0;
    if (judged && (verbs & ~IDLE_VERBS))
        commands_prepare(action);
}

static unsigned *span_depth(struct thread_model *thread, const struct effect *effect)
{
    return strcmp(effect_word(effect, KEY_KIND), "wait") == 0 ? &thread->waits : &thread->tasks;
}

static void apply_effect(struct action *action, const struct effect *effect)
{
    struct thread_model *thread = action->call->thread->model;
    if (effect->verb == VERB_RETAINS)
        lifetime_retain(action, effect, 1);
    else if (effect->verb == VERB_UNMAPS)
        ranges_apply_unmap(action, effect);
    else if (effect->verb == VERB_ELUDES)
        facts_learn_of_unseen(action, effect);
    else if (effect->verb == VERB_DESCRIBES)
        facts_learn(action, effect);
    else if (effect->verb == VERB_BEGINS)
        ++*span_depth(thread, effect);
    else if (effect->verb == VERB_ENDS && *span_depth(thread, effect))
        --*span_depth(thread, effect);
}

/* Where the runtime is gone, the program has still done its part. */
static bool drops_count(const struct action *action)
{
    return action_succeeds(action) || call_excuse(action->call) >= EXCUSE_BROKEN;
}

static inline void change_contexts(struct action *action, uint64_t verbs)
{
    const struct meaning *meaning = action->call->function->meaning;
    if ((meaning->verbs & verbs) && drops_count(action))
        ARRAY_EACH(effect, meaning->effects)
            if (verbs >> effect->verb & 1)
                contexts_change(action, effect);
}

static void apply(struct action *action)
{
    ARRAY_EACH(access, action->accesses)
        if (object_is(access->object, ROLE_MEMORY))
            access->object->memory.was_seen_free = false;
    change_contexts(action, VERB_BIT(ABANDONS) | VERB_BIT(CLEARS));
    if (action->drops.count && drops_count(action))
        lifetime_apply_drops(action);
    if (!action_succeeds(action))
        return;
    const uint64_t applied = VERB_BIT(RETAINS) | VERB_BIT(UNMAPS) | VERB_BIT(ELUDES) |
                             VERB_BIT(DESCRIBES) | VERB_BIT(BEGINS) | VERB_BIT(ENDS);
    if (action->call->function->meaning->verbs & applied)
        ARRAY_EACH(effect, action->call->function->meaning->effects)
            if (effect_holds(action->call, effect))
                apply_effect(action, effect);
    if (action->is_stored)
        storing_apply(action);
    if (action->call->function->is_note)
        creation_finish(action);
}

static void finish_effect(struct action *action, const struct effect *effect, bool judged)
{
    if (!action_succeeds(action)) {
        if (effect->verb == VERB_RETAINS && !action->was_complete)
            lifetime_retain(action, effect, -1);
    } else if (effect->verb == VERB_MAPS) {
        ranges_finish_map(action, effect);
    } else if (effect->verb == VERB_SETS_ARGUMENT && judged) {
        arguments_set(action, effect);
    }
}

static void finish(const struct replay *replay, struct action *action)
{
    const struct call *call = action->call;
    uint64_t verbs = call->function->meaning->verbs;
    bool judged = is_judged(replay, call);
    if (!action->was_complete)
        creation_prepare(action);
    if (!drops_count(action))
        lifetime_undo_drops(action);
    action->space->late_questions += call->status && is_late_question(call->function, call->status);
    if (verbs & (VERB_BIT(RETAINS) | VERB_BIT(MAPS) | VERB_BIT(SETS_ARGUMENT)))
        ARRAY_EACH(effect, call->function->meaning->effects)
            finish_effect(action, effect, judged);
    if (judged && (verbs & ~IDLE_VERBS))
        commands_finish(action);
    if (verbs & STORING_VERBS || action->is_stored)
        storing_finish(action);
    if (action->space->process->has_gap)
        gaps_finish(action);
    if (action->made.count)
        creation_finish(action);
    change_contexts(action, VERB_BIT(SELECTS) | VERB_BIT(ADOPTS));
    if (replay->depth == MODEL_ORDER && action_succeeds(action) &&
        (call->function->meaning->handle_outputs ||
         (verbs & (VERB_BIT(PROBES) | VERB_BIT(RESOLVES)))))
        facts_learn_from_outputs(action);
}

static void enter(struct replay *replay, struct call *call)
{
    struct action *action = replay->spare ? replay->spare : NEW(struct action);
    replay->spare = action->next_spare;
    if (!call->thread->model)
        call->thread->model = NEW(struct thread_model);
    call->model = action;
    action->call = call;
    action->space = space_of(call->thread->process->model, call->function->schema);
    action->thread = call->thread->model;
    action->was_complete = call->has_returned;
    bool modelled = is_modelled(replay, call);
    if (action->space->process->has_gap && replay->depth != MODEL_CALLS)
        gaps_prepare(action);
    if (modelled)
        prepare(replay, action);
    if (!action->space->is_hidden)
        TELL(replay, before, action);
    if (modelled)
        apply(action);
}

static void leave(struct replay *replay, struct call *call)
{
    struct action *action = call->model;
    bool modelled = is_modelled(replay, call);
    if (modelled && call->has_returned && !call->function->is_note)
        finish(replay, action);
    if (!action->space->is_hidden)
        TELL(replay, after, action);
    if (modelled || action->made_beneath || action->build_log)
        action_clear(action);
    action->next_spare = replay->spare;
    replay->spare = action;
}

static void begin_process(struct replay *replay, struct process *process)
{
    struct process_model *model = process->model = NEW(struct process_model);
    model->process = process;
    model->apis = replay->apis;
    TELL(replay, process_begin, model);
}

static void pass_gap(struct replay *replay, struct process_model *process)
{
    TELL(replay, gap, process);
    gaps_forget(process);
}

static void end_process(struct replay *replay, struct process *process)
{
    struct process_model *model = process->model;
    TELL(replay, process_end, model);
    ARRAY_EACH(space, model->spaces) {
        conflicts_free(*space);
        space_free(*space);
    }
    ARRAY_FREE(model->spaces);
    free(model);
    process->model = NULL;
}

bool replay_run(struct replay *replay)
{
    for (;;) {
        struct event event = reader_next(replay->reader);
        if (event.kind == EVENT_ENTRY || event.kind == EVENT_NOTE)
            enter(replay, event.call);
        if (event.kind == EVENT_EXIT || event.kind == EVENT_NOTE)
            leave(replay, event.call);
        else if (event.kind == EVENT_PLAIN_CALLS)
            TELL(replay, plain_calls, &replay->plain);
        else if (event.kind == EVENT_PROCESS_BEGIN)
            begin_process(replay, event.process);
        else if (event.kind == EVENT_GAP)
            pass_gap(replay, event.process->model);
        else if (event.kind == EVENT_PROCESS_END)
            end_process(replay, event.process);
        else if (event.kind != EVENT_ENTRY)
            return event.kind == EVENT_IDLE;
    }
}
