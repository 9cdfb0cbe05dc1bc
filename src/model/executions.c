#include "model/executions.h"

#include <sys/queue.h>

#include "format/recording.h"
#include "model/names.h"
#include "symbols/demangle.h"

enum {
    /* Past this many calls whose times have not come, the oldest are forgotten. */
    UNTIMED_LIMIT = 1 << 18,
    /* So many others are kept: for more pieces of their work, or since they may have some. */
    OTHER_LIMIT = 1 << 12,
    /* Where no more can come, few enough to stay in the processor's cache: see `continues`. */
    DONE_LIMIT = 1 << 6,
    /* A device's clock is matched to the host's only so well, in nanoseconds, */
    CLOCK_ERROR = 100 * 1000,
    /* it moves in steps of at most this, */
    CLOCK_STEP = 2 * 1000,
    /* and two clocks part by less than one in this many. */
    CLOCK_DRIFT = 5000,
    DIRECTION_FILL = DIRECTIONS,
};

#define STARTING_VERBS (VERB_BIT(ENQUEUES) | VERB_BIT(RUNS))
#define WORKING_VERBS                                                                            \
    (VERB_BIT(LAUNCHES) | VERB_BIT(RUNS) | VERB_BIT(READS) | VERB_BIT(WRITES) | VERB_BIT(MAPS) | \
     VERB_BIT(UNMAPS))

struct submission_key {
    uint64_t thread, sequence;
};

TAILQ_HEAD(submission_list, submission);

struct submissions {
    struct submission_list list; /* the oldest first */
    size_t count;
};

/* A call of the lowest API, which is the one that a note names. */
struct submission {
    struct submission_key key;
    struct submitter submitter;
    enum execution_kind kind;
    bool is_continuation;
    bool is_hidden;   /* the user left the outermost API out */
    bool was_unnamed; /* its time must go where its launch was counted, though a name comes later */
    struct work work;
    struct object *queue;
    /* The work lies between the first and the last. */
    int64_t entered, returned, seen_done;
    int64_t horizon; /* see action_horizon; so no later submitter has begun before it */
    struct submissions *age;
    struct submission_list *unawaited;
    TAILQ_ENTRY(submission) by_age, by_queue;
};

struct ledger {
    struct number_map by_call;
    struct number_map unawaited; /* for each queue, its submissions that no wait has covered */
    struct map names;            /* demangled, by what a note says */
    struct submissions untimed, others, done, spare;
    int64_t correction; /* of the last time that was placed */
};

static struct ledger *ledger_of(struct executions *executions, const struct process *process)
{
    struct ledger *ledger = number_map_get(&executions->processes, (uintptr_t)process);
    if (!ledger) {
        number_map_set(&executions->processes, (uintptr_t)process, ledger = NEW(struct ledger));
        TAILQ_INIT(&ledger->untimed.list);
        TAILQ_INIT(&ledger->others.list);
        TAILQ_INIT(&ledger->done.list);
        TAILQ_INIT(&ledger->spare.list);
    }
    return ledger;
}

/* Unique until a thread has made a million million calls, or 16 million threads have begun. */
static uint64_t key_number(struct submission_key key)
{
    return key.thread << 40 ^ key.sequence;
}

static void set_age(struct submission *submission, struct submissions *age)
{
    if (submission->age) {
        TAILQ_REMOVE(&submission->age->list, submission, by_age);
        submission->age->count--;
    }
    submission->age = age;
    if (age) {
        TAILQ_INSERT_TAIL(&age->list, submission, by_age);
        age->count++;
    }
}

static void leave_queue(struct submission *submission)
{
    if (submission->unawaited)
        TAILQ_REMOVE(submission->unawaited, submission, by_queue);
    submission->unawaited = NULL;
}

static void forget(struct ledger *ledger, struct submission *submission)
{
    set_age(submission, &ledger->spare);
    leave_queue(submission);
    number_map_remove(&ledger->by_call, key_number(submission->key));
    object_drop(submission->queue);
    object_drop(submission->work.kernel);
}

static struct submission *take_spare(struct ledger *ledger)
{
    struct submission *spare = TAILQ_LAST(&ledger->spare.list, submission_list);
    if (spare)
        set_age(spare, NULL);
    return spare;
}

static void trim(struct ledger *ledger, struct submissions *age, size_t limit)
{
    while (age->count > limit)
        forget(ledger, TAILQ_FIRST(&age->list));
}

static bool may_be_timed(const struct call *call)
{
    const struct function *function = call->function;
    return (function->meaning->verbs & STARTING_VERBS) && !function->is_note &&
           function->schema->has_device_times &&
           !call->thread->process->launch->page.skips_device_times;
}

uint64_t action_filled_bytes(const struct action *action)
{
    uint64_t bytes = 0;
    if (action->work.count || action->is_stored || action_does(action, VERB_RUNS))
        return 0;
    ARRAY_EACH(access, action->accesses)
        if (access->route == BY_CALL && access->mode == ACCESS_WRITE)
            bytes += region_size(&access->region);
    return bytes;
}

/* Beneath a launch, a runtime may also move the kernel's buffers. */
static void describe(struct submission *submission, const struct action *outer,
                     const struct action *inner)
{
    submission->kind = EXECUTION_OTHER;
    if (action_does(outer, VERB_RUNS) || action_does(inner, VERB_RUNS) || outer->work.count > 1)
        return;
    struct work work = outer->work.count ? outer->work.items[0]
                                         : (struct work){.bytes = action_filled_bytes(outer)};
    if (work.kernel ? !action_does(inner, VERB_LAUNCHES) : !outer->work.count && !work.bytes)
        return;
    submission->kind = work.kernel         ? EXECUTION_KERNEL
                       : outer->work.count ? EXECUTION_COPY
                                           : EXECUTION_FILL;
    submission->work = work;
    object_hold(work.kernel);
}

static struct submission *find(const struct ledger *ledger, uint64_t thread, uint64_t sequence)
{
    return number_map_get(&ledger->by_call, key_number((struct submission_key){thread, sequence}));
}

static bool continues(const struct ledger *ledger, const struct submission *submission)
{
    enum { LOOK_BACK = 8 };
    const struct submission_key *key = &submission->key;
    for (uint64_t back = 1;
         back <= LOOK_BACK && back < key->sequence - submission->submitter.sequence; back++) {
        const struct submission *earlier = find(ledger, key->thread, key->sequence - back);
        if (earlier && earlier->kind == submission->kind)
            return true;
    }
    return false;
}

static void remember(struct executions *executions, struct ledger *ledger,
                     const struct action *action)
{
    const struct call *call = action->call, *top = call;
    bool is_left_out = call->is_left_out && !executions->takes_all;
    while (top->is_beneath) {
        top = top->parent;
        is_left_out &= top->is_left_out || ((struct action *)top->model)->space->is_hidden;
    }
    const struct action *outer = top->model;
    bool is_hidden = outer->space->is_hidden || is_left_out;
    struct submission *submission = find(ledger, call->thread->number, call->sequence);
    if (submission) /* only in a damaged recording */
        forget(ledger, submission);
    if (!(submission = take_spare(ledger)))
        submission = NEW(struct submission);
    *submission = (struct submission){
        .key = {call->thread->number, call->sequence},
        .submitter = {origin_of(top), top->thread->number, top->thread->tid, top->sequence,
                      executions->tag && !is_hidden ? executions->tag(executions->context, outer)
                                                    : 0},
        .is_hidden = is_hidden,
        .queue = object_hold(outer->queue ? outer->queue : action->queue),
        .entered = call->begin,
        .horizon = action_horizon(action),
        .returned = INT64_MAX,
        .seen_done = INT64_MAX,
    };
    describe(submission, outer, action);
    submission->is_continuation = continues(ledger, submission);
    number_map_set(&ledger->by_call, key_number(submission->key), submission);
    set_age(submission,
            call->function->meaning->verbs & WORKING_VERBS ? &ledger->untimed : &ledger->others);
    trim(ledger, &ledger->others, OTHER_LIMIT);
    trim(ledger, &ledger->untimed, UNTIMED_LIMIT);
}

static void see_done(struct submission *submission, int64_t time)
{
    if (time < submission->seen_done)
        submission->seen_done = time;
    leave_queue(submission);
}

static void join_queue(struct ledger *ledger, struct submission *submission,
                       const struct object *queue)
{
    struct submission_list *list = number_map_get(&ledger->unawaited, (uintptr_t)queue);
    if (!list) {
        number_map_set(&ledger->unawaited, (uintptr_t)queue, list = NEW(struct submission_list));
        TAILQ_INIT(list);
    }
    submission->unawaited = list;
    TAILQ_INSERT_TAIL(list, submission, by_queue);
}

static void finish_submitting(struct ledger *ledger, const struct action *action)
{
    const struct call *call = action->call;
    struct submission *submission = find(ledger, call->thread->number, call->sequence);
    if (!submission || !call->has_returned)
        return;
    if (call->failed) {
        forget(ledger, submission);
        return;
    }
    submission->returned = call->end;
    submission->was_unnamed = submission->work.kernel && !kernel_is_named(submission->work.kernel);
    const struct effect *enqueues = function_effect(call->function, VERB_ENQUEUES);
    /* A blocking copy from the host may return as soon as the runtime has taken the bytes. */
    bool may_be_staged =
        submission->kind == EXECUTION_OTHER
            ? action_does(action, VERB_WRITES)
            : submission->kind != EXECUTION_COPY || submission->work.direction != DEVICE_TO_HOST;
    if (enqueues && effect_number(call, enqueues, KEY_BLOCKING) && !may_be_staged)
        see_done(submission, call->end);
    else if (action->queue)
        join_queue(ledger, submission, action->queue);
}

static void await_queue(struct ledger *ledger, const struct object *queue, const struct call *wait)
{
    struct submission_list *list = number_map_get(&ledger->unawaited, (uintptr_t)queue);
    if (!list)
        return;
    while (!TAILQ_EMPTY(list) && TAILQ_FIRST(list)->returned <= wait->begin)
        see_done(TAILQ_FIRST(list), wait->end);
}

static void await(struct ledger *ledger, const struct action *action, const struct effect *effect)
{
    struct numbers handles = operand_numbers(action->call, effect->subject);
    for (uint64_t handle; numbers_next(&handles, &handle);) {
        struct object *object =
            space_find(action->space, handle, operand_object_type(effect->subject));
        struct submission *submission =
            object_is(object, ROLE_EVENT) && object->maker_thread
                ? find(ledger, object->maker_thread, object->maker_sequence)
                : NULL;
        if (submission)
            see_done(submission, action->call->end);
        else if (object_is(object, ROLE_QUEUE))
            await_queue(ledger, object, action->call);
    }
}

static __int128 distance(__int128 a, __int128 b)
{
    return a > b ? a - b : b - a;
}

/* A wide division is slow, and only a damaged recording has so long a time. */
static int64_t drift_in(__int128 time)
{
    return (time > INT64_MAX   ? INT64_MAX
            : time < INT64_MIN ? INT64_MIN
                               : (int64_t)time) /
           CLOCK_DRIFT;
}

/* Moves the times within what the calls allow, by no more than the clocks' error. Later times are
 * moved alike, which follows the drift and keeps the gaps. The length stays, unless the device's
 * clock ran so much faster that it cannot. */
static bool place_in_time(struct execution *execution, struct ledger *ledger,
                          const struct submission *submission, const struct call *note,
                          const struct effect *effect)
{
    const struct process *process = execution->process;
    uint64_t begin = effect_number(note, effect, KEY_BEGIN);
    uint64_t end = effect_number(note, effect, KEY_END);
    __int128 earliest = submission->entered;
    __int128 latest = submission->seen_done < note->begin ? submission->seen_done : note->begin;
    __int128 length = end - begin, room = latest - earliest;
    if (!begin || end < begin || room < 0 || length > room + drift_in(room) + CLOCK_STEP)
        return false;
    length = length < room ? length : room;
    __int128 told = (__int128)process->start_time + begin - process->control.start.nanoseconds;
    __int128 placed = told + ledger->correction;
    placed = placed < earliest ? earliest : placed > latest - length ? latest - length : placed;
    if (distance(placed, told) > CLOCK_ERROR + drift_in(latest - process->start_time))
        return false;
    ledger->correction = (int64_t)(placed - told);
    execution->begin = (int64_t)placed;
    execution->end = (int64_t)(placed + length);
    return true;
}

static const char *demangled(struct ledger *ledger, const struct value *name)
{
    char **shown = (char **)map_slot(&ledger->names, name->bytes.data, name->bytes.size);
    if (!*shown) {
        char *raw = memory_copy(name->bytes.data, name->bytes.size);
        *shown = demangle(raw);
        free(raw);
    }
    return *shown;
}

/* What the note itself says of the work. False if it says nothing. */
static bool describe_piece(struct execution *execution, struct ledger *ledger,
                           const struct call *note, const struct effect *effect)
{
    struct value name;
    uint64_t direction;
    if (operand_value(note, effect->operands[KEY_NAME], &name) && name.kind == VALUE_STRING &&
        name.bytes.size) {
        execution->kind = EXECUTION_KERNEL;
        execution->name = demangled(ledger, &name);
        return true;
    }
    execution->bytes = effect_number(note, effect, KEY_SIZE);
    if (!execution->bytes || !operand_number(note, effect->operands[KEY_DIRECTION], &direction) ||
        direction > DIRECTION_FILL)
        return false;
    execution->kind = direction == DIRECTION_FILL ? EXECUTION_FILL : EXECUTION_COPY;
    execution->direction = direction == DIRECTION_FILL ? 0 : direction;
    return true;
}

static void describe_whole(struct execution *execution, const struct submission *submission)
{
    const struct work *work = &submission->work;
    execution->kind = submission->kind;
    execution->name = submission->was_unnamed ? KERNEL_UNNAMED
                      : work->kernel          ? kernel_name(work->kernel)
                                              : NULL;
    execution->direction = work->direction;
    execution->is_continuation = submission->is_continuation;
    execution->bytes = submission->is_continuation ? 0 : work->bytes;
}

static void take_time(struct executions *executions, struct ledger *ledger, const struct call *note,
                      const struct effect *effect)
{
    uint64_t sequence, thread = note->thread->number;
    operand_number(note, effect->operands[KEY_THREAD], &thread);
    struct submission *submission =
        operand_number(note, effect->subject, &sequence) ? find(ledger, thread, sequence) : NULL;
    struct execution execution = {.process = note->thread->process};
    if (!submission || !place_in_time(&execution, ledger, submission, note, effect)) {
        executions->dropped++;
        return;
    }
    execution.queue = submission->queue;
    execution.submitter = submission->submitter;
    /* Where the call itself names its one piece of work, that name is the outermost API's. */
    bool is_piece = describe_piece(&execution, ledger, note, effect);
    if (!is_piece || submission->kind != EXECUTION_OTHER)
        describe_whole(&execution, submission);
    submission->is_continuation = true;
    if (!execution.name)
        execution.name = execution.kind == EXECUTION_COPY ? direction_names[execution.direction]
                         : execution.kind == EXECUTION_FILL
                             ? "fill"
                             : execution.submitter.origin.function->name;
    executions->timed += !submission->is_hidden;
    if (!submission->is_hidden)
        executions->executed(executions->context, &execution);
    bool may_go_on = effect->operands[KEY_NAME] || effect->operands[KEY_SIZE];
    set_age(submission, may_go_on ? &ledger->others : &ledger->done);
    trim(ledger, submission->age, may_go_on ? OTHER_LIMIT : DONE_LIMIT);
}

void executions_before(struct executions *executions, const struct action *action)
{
    const struct call *call = action->call;
    if (!(call->function->meaning->verbs & (STARTING_VERBS | VERB_BIT(TIMES))))
        return;
    struct ledger *ledger = ledger_of(executions, call->thread->process);
    if (!action->is_stored && may_be_timed(call))
        remember(executions, ledger, action);
    ARRAY_EACH(effect, call->function->meaning->effects)
        if (effect->verb == VERB_TIMES && effect_holds(call, effect))
            take_time(executions, ledger, call, effect);
}

void executions_after(struct executions *executions, const struct action *action)
{
    const struct call *call = action->call;
    uint64_t verbs = call->function->meaning->verbs;
    if (!(verbs & (STARTING_VERBS | VERB_BIT(WAITS))) || call->function->is_note ||
        action->is_stored)
        return;
    struct ledger *ledger = ledger_of(executions, call->thread->process);
    if (verbs & STARTING_VERBS)
        finish_submitting(ledger, action);
    if (!call->has_returned || call->failed)
        return;
    ARRAY_EACH(effect, call->function->meaning->effects)
        if (effect->verb == VERB_WAITS && effect_holds(call, effect))
            await(ledger, action, effect);
}

int64_t executions_horizon(struct executions *executions, const struct process *process)
{
    const struct ledger *ledger = ledger_of(executions, process);
    const struct submission *submission = TAILQ_FIRST(&ledger->untimed.list);
    int64_t horizon = submission ? submission->horizon : INT64_MAX;
    TAILQ_FOREACH(submission, &ledger->others.list, by_age)
        horizon = submission->horizon < horizon ? submission->horizon : horizon;
    return horizon;
}

void executions_process_end(struct executions *executions, const struct process_model *process)
{
    uint64_t key = (uintptr_t)process->process;
    struct ledger *ledger = number_map_get(&executions->processes, key);
    if (!ledger)
        return;
    trim(ledger, &ledger->untimed, 0);
    trim(ledger, &ledger->others, 0);
    trim(ledger, &ledger->done, 0);
    for (struct submission *spare = TAILQ_FIRST(&ledger->spare.list), *next; spare; spare = next) {
        next = TAILQ_NEXT(spare, by_age);
        free(spare);
    }
    number_map_clear(&ledger->by_call, NULL);
    number_map_clear(&ledger->unawaited, free);
    map_clear(&ledger->names, free);
    number_map_remove(&executions->processes, key);
    if (!executions->processes.count)
        number_map_clear(&executions->processes, NULL);
    free(ledger);
}
