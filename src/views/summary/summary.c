#include "views/summary/summary.h"

#include "model/names.h"
#include "views/summary/activity.h"
#include "views/summary/bottleneck.h"

/* After so many calls, the intervals that nothing can overlap any more are added up. */
enum { CALLS_TO_SETTLE = 1 << 14 };

struct living {
    struct budget_keeper keeper;
    activity_list devices;
    unsigned unsettled_calls;
};

const char *const call_figure_names[] = {"total", "mean", "min", "median", "p99", "max"};

void call_row_figures(const struct call_row *row, uint64_t figures[CALL_FIGURES])
{
    const struct histogram *times = &row->times;
    const uint64_t all[] = {times->total,
                            times->count ? times->total / times->count : 0,
                            times->min,
                            histogram_percentile(times, 50),
                            histogram_percentile(times, 99),
                            times->max};
    memcpy(figures, all, sizeof all);
}

/* By name, since two versions of an API each have their own function of that name. */
static struct call_row *new_call_row(struct summary *summary, const struct function *function)
{
    char *key = memory_format("%s %s", function->schema->api, function->name);
    struct call_row **row = (struct call_row **)map_slot_string(&summary->calls_by_name, key);
    free(key);
    if (!*row) {
        ARRAY_PUSH(summary->calls, *row = NEW(struct call_row));
        (*row)->function = function;
    }
    while (summary->by_number.count <= function->number)
        ARRAY_PUSH(summary->by_number, NULL);
    return summary->by_number.items[function->number] = *row;
}

struct call_row *summary_call_row(struct summary *summary, const struct function *function)
{
    uint32_t number = function->number;
    struct call_row *row =
        number < summary->by_number.count ? summary->by_number.items[number] : NULL;
    return row ? row : new_call_row(summary, function);
}

static struct living *living_of(const struct summary *summary, const struct process *process)
{
    return number_map_get(&summary->living, (uintptr_t)process);
}

static bool is_new(struct number_map *seen, struct work_name *name)
{
    return !number_map_set(seen, (uintptr_t)name, name);
}

/* True if it launches a kernel for the first time in its process. */
static bool count_work(struct summary *summary, const struct action *action, uint64_t host_time)
{
    struct part *part = parts_of_action(&summary->parts, action);
    struct work_source source = {action->call->thread->process, origin_of(action->call), NULL,
                                 part};
    bool is_first = false;
    ARRAY_EACH(work, action->work) {
        if (work->kernel) {
            source.name = work_name(&summary->work, EXECUTION_KERNEL, kernel_name(work->kernel));
            is_first |= is_new(&living_of(summary, source.process)->keeper.launched, source.name);
            for (struct part *range = part; range; range = range->outer)
                range->launches++;
        } else {
            source.name =
                work_name(&summary->work, EXECUTION_COPY, direction_names[work->direction]);
        }
        source.part = work->kernel ? part : parts_of_bytes(&summary->parts, part, work->bytes);
        work_add(&summary->work, source,
                 (struct work_figures){.count = 1,
                                       .bytes = work->bytes,
                                       .host_time = host_time / action->work.count});
    }
    return is_first;
}

static void count_fill(struct summary *summary, const struct action *action, uint64_t host_time)
{
    uint64_t bytes = action_filled_bytes(action);
    if (!bytes)
        return;
    struct work_source source = {
        action->call->thread->process, origin_of(action->call),
        work_name(&summary->work, EXECUTION_FILL, "fill"),
        parts_of_bytes(&summary->parts, parts_of_action(&summary->parts, action), bytes)};
    work_add(&summary->work, source,
             (struct work_figures){.count = 1, .bytes = bytes, .host_time = host_time});
}

static void settle_times(struct summary *summary, struct living *living,
                         const struct action *action)
{
    int64_t of_calls = action_horizon(action),
            of_work = executions_horizon(&summary->executions, action->call->thread->process);
    int64_t horizon = of_calls < of_work ? of_calls : of_work;
    budget_settle(&living->keeper, horizon);
    activity_settle(&living->devices, horizon);
    living->unsettled_calls = 0;
}

static void enter_call(struct observer *observer, const struct action *action)
{
    executions_before(&((struct summary *)observer)->executions, action);
}

static void count_call(struct observer *observer, const struct action *action)
{
    struct summary *summary = (struct summary *)observer;
    const struct call *call = action->call;
    executions_after(&summary->executions, action);
    parts_learn(&summary->parts, action);
    if (call->function->is_note || call->is_left_out)
        return;
    struct call_row *row = summary_call_row(summary, call->function);
    uint64_t time = call->has_returned ? call->end - call->begin : 0;
    row->count++;
    row->errors += call->failed;
    if (call->has_returned)
        histogram_add(&row->times, time);
    /* Work and time are counted once, at the outermost API. */
    if (call->is_beneath)
        return;
    bool is_first_launch = action->work.count && !call->failed && count_work(summary, action, time);
    if (!call->failed && action->accesses.count)
        count_fill(summary, action, time);
    if (!call->failed && (action->made.count || action->work.count))
        context_table_add_action(&summary->contexts, action);
    bool waits = action_waits(action);
    summary->wait_time += waits ? time : 0;
    struct living *living = living_of(summary, call->thread->process);
    if (call->has_returned)
        budget_add_call(&living->keeper, action, waits, is_first_launch);
    if (++living->unsettled_calls == CALLS_TO_SETTLE)
        settle_times(summary, living, action);
}

static void count_plain_calls(struct observer *observer, const struct plain_calls *plain)
{
    struct summary *summary = (struct summary *)observer;
    struct budget_keeper *keeper = &living_of(summary, plain->process)->keeper;
    struct call_row *row = NULL;
    for (const struct plain_call *call = plain->calls, *end = call + plain->count; call < end;
         call++) {
        if (!row || call->function != call[-1].function)
            row = summary_call_row(summary, call->function);
        row->count++;
        row->errors += call->failed;
        histogram_add(&row->times, call->end - call->begin);
        if (!call->is_beneath)
            budget_add_plain_call(keeper, (struct interval){call->begin, call->end});
    }
}

static uint64_t tag_submission(void *context, const struct action *action)
{
    /* A program may never use one shape twice. */
    enum { SHAPE_LIMIT = 1 << 16 };
    struct summary *summary = context;
    struct parts *parts = &summary->parts;
    struct part *part = parts_of_action(parts, action);
    if (!action_does(action, VERB_RUNS))
        part = parts_of_bytes(parts, part,
                              action->work.count ? action->work.items[0].bytes
                                                 : action_filled_bytes(action));
    struct submitted key = {.part = part,
                            .context = context_table_row(&summary->contexts, action->queue)};
    if (action_does(action, VERB_LAUNCHES))
        key.shape = action_shape(action);
    uint64_t hint = action->call->function->number + (action->kernel ? action->kernel->number : 0);
    const struct submitted **recent = &summary->recent[hint % RECENT_SUBMITTED];
    if (*recent && memcmp(*recent, &key, sizeof key) == 0)
        return (uintptr_t)*recent;
    if (map_count(&summary->submitted) >= SHAPE_LIMIT &&
        !map_get(&summary->submitted, &key, sizeof key))
        key.shape = (struct launch_shape){0};
    void **shared = map_slot(&summary->submitted, &key, sizeof key);
    if (!*shared)
        *shared = memory_copy(&key, sizeof key);
    return (uintptr_t)(*recent = *shared);
}

static void count_execution(void *context, const struct execution *execution)
{
    struct summary *summary = context;
    const struct submitted *submitted = (const struct submitted *)execution->submitter.tag;
    struct part *part = submitted->part;
    uint64_t time = execution->end - execution->begin;
    struct work_source source = {execution->process, execution->submitter.origin,
                                 work_name(&summary->work, execution->kind, execution->name),
                                 part ? part
                                      : parts_of_bytes(&summary->parts, NULL, execution->bytes)};
    work_add(&summary->work, source,
             (struct work_figures){.timed = !execution->is_continuation,
                                   .timed_bytes = execution->bytes,
                                   .device_time = time,
                                   .device_min = time,
                                   .device_max = time});
    for (; part; part = part->outer) {
        part->timed++;
        part->device_time += time;
    }
    struct living *living = living_of(summary, execution->process);
    struct device *device = parts_device_of(&summary->parts, execution->queue);
    activity_add(&living->devices, parts_note_work(&summary->parts, device),
                 (struct interval){execution->begin, execution->end});
    context_row_add_execution(submitted->context, execution);
    if (execution->kind <= EXECUTION_COPY)
        longest_offer(execution->kind == EXECUTION_KERNEL ? &summary->longest_kernels
                                                          : &summary->longest_transfers,
                      &summary->parts, source.name, execution);
    struct budget_keeper *keeper = &living->keeper;
    budget_add_execution(keeper, execution,
                         execution->kind == EXECUTION_KERNEL && is_new(&keeper->run, source.name));
}

static void begin_process(struct observer *observer, struct process_model *model)
{
    struct summary *summary = (struct summary *)observer;
    number_map_set(&summary->living, (uintptr_t)model->process, NEW(struct living));
}

static void close_times(struct summary *summary, const struct process *process)
{
    struct living *living = living_of(summary, process);
    struct budget_keeper *keeper = &living->keeper;
    activity_close(&living->devices);
    parts_end_process(&summary->parts, process, budget_life(keeper, process).end);
    struct budget budget = budget_close(keeper, process);
    if (!summary->budget.pid || budget_steady_time(&budget) > budget_steady_time(&summary->budget))
        summary->budget = budget;
    number_map_remove(&summary->living, (uintptr_t)process);
    free(living);
}

static void end_process(struct observer *observer, struct process_model *model)
{
    struct summary *summary = (struct summary *)observer;
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        raise_to(&summary->peak[kind], model->memory[kind].peak);
    raise_to(&summary->peak_of_all, model->all_memory.peak);
    ARRAY_EACH(folded, model->process->folded) {
        if (folded->is_left_out || space_of(model, folded->function->schema)->is_hidden)
            continue;
        struct call_row *row = summary_call_row(summary, folded->function);
        row->count += folded->count;
        row->errors += folded->status ? folded->count : 0;
    }
    executions_process_end(&summary->executions, model);
    close_times(summary, model->process);
}

static int compare_calls(const void *first, const void *second)
{
    const struct call_row *a = *(struct call_row *const *)first,
                          *b = *(struct call_row *const *)second;
    return a->times.total != b->times.total ? COMPARE(b->times.total, a->times.total)
                                            : strcmp(a->function->name, b->function->name);
}

void summary_settle(struct summary *summary)
{
    ARRAY_SORT(summary->calls, compare_calls);
    work_settle(&summary->work);
    parts_settle(&summary->parts);
}

static void finish(struct view *view, const struct recording *recording)
{
    struct summary *summary = (struct summary *)view;
    summary_settle(summary);
    if (view->options.format == FORMAT_JSON)
        summary_write_json(summary, recording);
    else if (view->options.format == FORMAT_CSV)
        summary_write_csv(summary);
    else
        summary_write_text(summary, recording);
}

static void summary_free(struct view *view)
{
    struct summary *summary = (struct summary *)view;
    ARRAY_EACH(row, summary->calls)
        histogram_free(&(*row)->times);
    map_clear(&summary->calls_by_name, free);
    ARRAY_FREE(summary->by_number);
    ARRAY_FREE(summary->calls);
    work_free(&summary->work);
    parts_free(&summary->parts);
    context_table_free(&summary->contexts);
    longest_free(&summary->longest_kernels);
    longest_free(&summary->longest_transfers);
    map_clear(&summary->submitted, free);
    number_map_clear(&summary->living, NULL);
    free(summary);
}

struct summary *summary_new(const struct view_options *options, enum split split)
{
    struct summary *summary = NEW(struct summary);
    summary->view = (struct view){
        .observer = {.depth = MODEL_OBJECTS,
                     .process_begin = begin_process,
                     .before = enter_call,
                     .after = count_call,
                     .plain_calls = count_plain_calls,
                     .process_end = end_process},
        .options = *options,
        .finish = finish,
        .free = summary_free,
    };
    summary->executions =
        (struct executions){.context = summary, .executed = count_execution, .tag = tag_submission};
    summary->work.places = options->frames ? places_new(options->frames) : NULL;
    summary->parts.split = split;
    return summary;
}

struct view *summary_view_new(const struct view_options *options)
{
    return &summary_new(options, SPLIT_NONE)->view;
}
