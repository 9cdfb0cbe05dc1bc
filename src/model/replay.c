#include "model/replay.h"

#include "model/facts.h"
#include "model/gaps.h"
#include "model/order/conflicts.h"
#include "model/steps.h"

struct replay {
    struct reader *reader;
    struct observer *const *observers;
    size_t observer_count;
    const char *apis;
    enum model_depth depth;
    uint64_t verbs; /* those that matter at this depth */
    TAILQ_HEAD(, action) spare;
    struct plain_calls plain;
    bool looks_for_plain_calls;
};

#define TELL(replay, event, ...)                                                      \
    do {                                                                              \
        for (size_t i_ = 0; i_ < (replay)->observer_count; i_++)                      \
            if ((replay)->observers[i_]->event)                                       \
                (replay)->observers[i_]->event((replay)->observers[i_], __VA_ARGS__); \
    } while (0)

/* To a call that is judged, only these mean nothing. */
#define QUESTION_VERBS (VERB_BIT(PROBES) | VERB_BIT(TOLERATES))

/* Below MODEL_ORDER its function tells whether a call is plain, so the reader can gather those. */
static void ask_for_plain_calls(struct replay *replay)
{
    for (size_t i = 0; i < replay->observer_count; i++)
        if (!replay->observers[i]->plain_calls)
            return;
    if (replay->apis)
        return;
    replay->plain.other_verbs = ~(IDLE_VERBS | VERB_BIT(POLLS) | VERB_BIT(IMPLIES));
    replay->looks_for_plain_calls = replay->depth == MODEL_ORDER;
    if (!replay->looks_for_plain_calls)
        reader_gather_plain_calls(replay->reader, &replay->plain);
}

struct replay *replay_new(struct reader *reader, struct observer *const *observers, size_t count,
                          const char *apis)
{
    struct replay *replay = NEW(struct replay);
    *replay = (struct replay){
        .reader = reader, .observers = observers, .observer_count = count, .apis = apis};
    TAILQ_INIT(&replay->spare);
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
    for (struct action *action, *next = TAILQ_FIRST(&replay->spare); (action = next);) {
        next = TAILQ_NEXT(action, link);
        action_free(action);
    }
    free(replay);
}

static bool is_modelled(const struct replay *replay, const struct call *call)
{
    return (call->function->meaning->verbs & replay->verbs) || replay->depth == MODEL_ORDER;
}

/* The first spare one, which stays in that list. */
static inline struct action *spare_action(struct replay *replay)
{
    if (TAILQ_EMPTY(&replay->spare)) {
        struct action *action = NEW(struct action);
        TAILQ_INSERT_HEAD(&replay->spare, action, link);
    }
    return TAILQ_FIRST(&replay->spare);
}

__attribute__((always_inline)) static inline struct action *enter(struct replay *replay,
                                                                  struct call *call)
{
    struct action *action = call->model = spare_action(replay);
    if (!call->thread->model)
        call->thread->model = NEW(struct thread_model);
    action->call = call;
    action->space = space_of(call->thread->process->model, call->function->schema);
    action->thread = call->thread->model;
    action->was_complete = call->has_returned;
    action->is_judged = replay->depth == MODEL_ORDER && !call->is_beneath;
    bool modelled = is_modelled(replay, call);
    if (action->space->process->has_gap && replay->depth != MODEL_CALLS)
        gaps_prepare(action);
    if (modelled)
        steps_prepare(action);
    if (!action->space->is_hidden)
        TELL(replay, before, action);
    if (modelled)
        steps_apply(action);
    return action;
}

__attribute__((always_inline)) static inline void leave(struct replay *replay,
                                                        struct action *action)
{
    const struct call *call = action->call;
    bool modelled = is_modelled(replay, call);
    if (modelled && call->has_returned && !call->function->is_note) {
        steps_finish(action);
        if (replay->depth == MODEL_ORDER && !call->failed && facts_may_come_from(call))
            facts_learn_from_outputs(action);
    }
    if (!action->space->is_hidden)
        TELL(replay, after, action);
    if (modelled || action->made_beneath || action->build_log)
        action_clear(action);
}

static inline bool is_plain(const struct replay *replay, const struct call *call)
{
    const struct function *function = call->function;
    uint64_t other_verbs = call->is_beneath ? replay->plain.other_verbs : ~QUESTION_VERBS;
    if ((function->meaning->verbs & other_verbs) || function->is_note)
        return false;
    for (size_t i = 0; i < replay->observer_count; i++)
        if (replay->observers[i]->needs && replay->observers[i]->needs(replay->observers[i], call))
            return false;
    return steps_are_needless(space_of(call->thread->process->model, function->schema), call);
}

static inline void take_whole(struct replay *replay, struct call *call)
{
    if (!replay->looks_for_plain_calls || !is_plain(replay, call)) {
        leave(replay, enter(replay, call));
        return;
    }
    replay->plain.process = call->thread->process;
    replay->plain.count = 1;
    replay->plain.calls[0] =
        (struct plain_call){call->function, call->begin, call->end, false, call->is_beneath};
    TELL(replay, plain_calls, &replay->plain);
}

static void take_entry(struct replay *replay, struct call *call)
{
    struct action *action = enter(replay, call);
    TAILQ_REMOVE(&replay->spare, action, link);
    TAILQ_INSERT_TAIL(&action->space->process->in_flight, action, link);
}

static void take_exit(struct replay *replay, struct action *action)
{
    leave(replay, action);
    TAILQ_REMOVE(&action->space->process->in_flight, action, link);
    TAILQ_INSERT_HEAD(&replay->spare, action, link);
}

/* No finding may depend on how many processes there are. Other views only name released objects,
 * and share the room for them among all processes. */
static size_t tombstone_limit(const struct replay *replay)
{
    size_t share = SPACE_TOMBSTONE_LIMIT / reader_process_count(replay->reader);
    return replay->depth == MODEL_ORDER      ? SPACE_TOMBSTONE_LIMIT
           : share > SPACE_TOMBSTONE_MINIMUM ? share
                                             : SPACE_TOMBSTONE_MINIMUM;
}

static void begin_process(struct replay *replay, struct process *process)
{
    struct process_model *model = process->model = NEW(struct process_model);
    model->process = process;
    model->apis = replay->apis;
    model->tombstone_limit = tombstone_limit(replay);
    TAILQ_INIT(&model->in_flight);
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
        if (event.kind == EVENT_WHOLE)
            take_whole(replay, event.call);
        else if (event.kind == EVENT_ENTRY)
            take_entry(replay, event.call);
        else if (event.kind == EVENT_EXIT)
            take_exit(replay, event.call->model);
        else if (event.kind == EVENT_PLAIN_CALLS)
            TELL(replay, plain_calls, &replay->plain);
        else if (event.kind == EVENT_PROCESS_BEGIN)
            begin_process(replay, event.process);
        else if (event.kind == EVENT_GAP)
            pass_gap(replay, event.process->model);
        else if (event.kind == EVENT_PROCESS_END)
            end_process(replay, event.process);
        else
            return event.kind == EVENT_IDLE;
    }
}
