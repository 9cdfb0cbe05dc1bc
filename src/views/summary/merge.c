/* Each save_X has its merge_X beside it. */
#include "views/summary/merge.h"

#include "views/summary/bottleneck.h"

enum { BUCKETS = HISTOGRAM_OCTAVES * HISTOGRAM_STEPS };

/* One process on its way in. */
struct merge {
    struct summary_merger *merger;
    struct summary *summary;
    struct loader *in;
    struct map contexts; /* by name */
    uint64_t measures[MEASURES];
};

static void save_histogram(struct text *out, const struct histogram *times)
{
    save_number(out, times->count);
    save_number(out, times->total);
    save_number(out, times->min);
    save_number(out, times->max);
    for (size_t octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
        for (size_t step = 0; times->octaves[octave] && step < HISTOGRAM_STEPS; step++) {
            if (!times->octaves[octave][step])
                continue;
            save_number(out, times->octaves[octave][step]);
            save_number(out, octave * HISTOGRAM_STEPS + step);
        }
    }
    save_number(out, 0);
}

static void merge_histogram(struct loader *in, struct histogram *times)
{
    uint64_t count = load_number(in), total = load_number(in), min = load_number(in);
    if (count && (!times->count || min < times->min))
        times->min = min;
    raise_to(&times->max, load_number(in));
    times->count += count;
    times->total += total;
    while ((count = load_number(in))) {
        uint64_t bucket = load_below(in, BUCKETS);
        uint64_t **steps = &times->octaves[bucket / HISTOGRAM_STEPS];
        if (!*steps)
            *steps = memory_zeroed(HISTOGRAM_STEPS, sizeof **steps);
        (*steps)[bucket % HISTOGRAM_STEPS] += count;
    }
}

static void save_calls(struct text *out, const struct summary *summary)
{
    save_number(out, summary->calls.count);
    ARRAY_EACH(row, summary->calls) {
        save_function(out, (*row)->function);
        save_number(out, (*row)->count);
        save_number(out, (*row)->errors);
        save_histogram(out, &(*row)->times);
    }
}

static void merge_calls(struct merge *merge)
{
    struct loader *in = merge->in;
    const struct function *function;
    for (uint64_t left = load_number(in); load_next(in, &left) && (function = load_function(in));) {
        struct call_row *row = summary_call_row(merge->summary, function);
        row->count += load_number(in);
        row->errors += load_number(in);
        merge_histogram(in, &row->times);
    }
}

static void save_name(struct text *out, const struct work_name *name)
{
    save_number(out, name->kind);
    save_string(out, name->whole);
}

static struct work_name *merge_name(struct merge *merge)
{
    enum execution_kind kind = load_below(merge->in, EXECUTION_OTHER + 1);
    return work_name(&merge->summary->work, kind, load_name(merge->in));
}

static void save_work(struct text *out, const work_rows *rows)
{
    save_number(out, rows->count);
    ARRAY_EACH(row, *rows) {
        save_name(out, (*row)->name);
        save_string(out, (*row)->part ? (*row)->part->name : NULL);
        save_place(out, (*row)->place);
        SAVE(out, (*row)->figures);
    }
}

static void merge_work_row(struct merge *merge)
{
    struct summary *summary = merge->summary;
    struct work_name *name = merge_name(merge);
    const char *part = load_string(merge->in);
    const struct place *place = load_place(merge->in);
    struct work_figures figures;
    LOAD(merge->in, figures);
    if (place) {
        if (place->location)
            work_add_line(&summary->work, name, place, figures);
        return;
    }
    struct work_source source = {.name = name,
                                 .part = part ? parts_named(&summary->parts, part) : NULL};
    work_add(&summary->work, source, figures);
    if (name->kind == EXECUTION_KERNEL)
        merge->measures[MEASURE_KERNEL_TIME] += figures.device_time;
    else if (name->kind == EXECUTION_COPY)
        merge->measures[MEASURE_BYTES] += figures.bytes;
}

static void merge_each(struct merge *merge, void (*merge_one)(struct merge *))
{
    for (uint64_t left = load_number(merge->in); load_next(merge->in, &left);)
        merge_one(merge);
}

static void save_range(struct text *out, const struct part *range)
{
    save_string(out, range->name);
    save_number(out, range->count);
    save_number(out, range->host_time);
    save_number(out, range->launches);
    save_number(out, range->timed);
    save_number(out, range->device_time);
}

static void merge_range(struct merge *merge)
{
    struct loader *in = merge->in;
    struct part *range = parts_named(&merge->summary->parts, load_name(in));
    uint64_t count = load_number(in);
    if (!range->count && count)
        ARRAY_PUSH(merge->summary->parts.ranges, range);
    range->count += count;
    range->host_time += load_number(in);
    range->launches += load_number(in);
    range->timed += load_number(in);
    range->device_time += load_number(in);
}

static void save_device(struct text *out, const struct device *device)
{
    save_string(out, device->name);
    save_number(out, device->busy);
    save_number(out, device->idle);
}

static void merge_device(struct merge *merge)
{
    struct parts *parts = &merge->summary->parts;
    struct device *device = parts_note_work(parts, parts_device_named(parts, load_name(merge->in)));
    device->busy += load_number(merge->in);
    device->idle += load_number(merge->in);
}

static void save_context(struct text *out, const struct context_row *row)
{
    save_string(out, row->name);
    save_number(out, row->queues);
    save_number(out, row->buffers);
    save_number(out, row->images);
    SAVE(out, row->kernels);
    SAVE(out, row->transfers);
}

static void merge_context(struct merge *merge)
{
    struct loader *in = merge->in;
    struct map *rows = &merge->summary->contexts.rows;
    struct context_row *row = NEW(struct context_row);
    *map_slot_number(rows, map_count(rows)) = row;
    row->name = memory_string(load_name(in));
    row->queues = load_number(in);
    row->buffers = load_number(in);
    row->images = load_number(in);
    LOAD(in, row->kernels);
    LOAD(in, row->transfers);
    *map_slot_string(&merge->contexts, row->name) = row;
}

static void save_run(struct text *out, const struct process *process, const struct long_run *run)
{
    save_name(out, run->name);
    save_string(out, run->submitted->context ? run->submitted->context->name : "");
    SAVE(out, run->submitted->shape);
    save_string(out, run->device);
    save_string(out, run->queue);
    save_number(out, run->tid);
    save_number(out, run->sequence);
    save_time(out, process, run->begin);
    save_number(out, run->time);
    save_number(out, run->bytes);
}

static void merge_run(struct merge *merge)
{
    struct loader *in = merge->in;
    struct summary *summary = merge->summary;
    struct long_run run = {.name = merge_name(merge), .pid = in->process->control.pid};
    struct submitted submitted = {.context = map_get_string(&merge->contexts, load_name(in))};
    LOAD(in, submitted.shape);
    run.device = parts_device_named(&summary->parts, load_name(in))->name;
    run.queue = load_safe_text(in);
    run.tid = (int32_t)load_number(in);
    run.sequence = load_number(in);
    run.begin = load_time(in);
    run.time = load_number(in);
    run.bytes = load_number(in);
    struct long_run *slot =
        longest_make_room(run.name->kind == EXECUTION_KERNEL ? &summary->longest_kernels
                                                             : &summary->longest_transfers,
                          run.time);
    if (!slot) {
        free(run.queue);
        return;
    }
    void **shared = map_slot(&merge->merger->submitted, &submitted, sizeof submitted);
    run.submitted = *shared ? *shared : (*shared = memory_copy(&submitted, sizeof submitted));
    *slot = run;
}

static void save_budget(struct text *out, const struct budget *budget)
{
    SAVE(out, budget->times);
    save_number(out, budget->start_up_builds);
    save_number(out, budget->start_up_host);
    save_number(out, budget->has_device_times);
}

static void merge_budget(struct merge *merge)
{
    struct loader *in = merge->in;
    struct budget *longest = &merge->summary->budget;
    struct budget budget = {.pid = in->process->control.pid};
    LOAD(in, budget.times);
    budget.start_up_builds = load_number(in);
    budget.start_up_host = load_number(in);
    budget.has_device_times = load_number(in);
    if (longest->pid && budget_steady_time(&budget) <= budget_steady_time(longest))
        return;
    *longest = budget;
    merge->merger->imbalance.verdict_rank = in->process->launch->page.rank;
}

static void save_totals(struct text *out, const struct summary *summary)
{
    save_number(out, summary->wait_time);
    save_number(out, summary->executions.dropped);
    SAVE(out, summary->peak);
    save_number(out, summary->peak_of_all);
    save_budget(out, &summary->budget);
}

static void merge_totals(struct merge *merge)
{
    struct summary *summary = merge->summary;
    summary->wait_time += merge->measures[MEASURE_WAITING] = load_number(merge->in);
    summary->executions.dropped += load_number(merge->in);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        raise_to(&summary->peak[kind], load_number(merge->in));
    raise_to(&summary->peak_of_all, load_number(merge->in));
    merge_budget(merge);
}

static void save_runs(struct text *out, const struct process *process,
                      const struct longest *longest)
{
    save_number(out, longest->count);
    for (size_t i = 0; i < longest->count; i++)
        save_run(out, process, &longest->runs[i]);
}

void summary_save(const struct summary *summary, const struct process *process, struct text *out)
{
    const struct context_row *context;
    save_calls(out, summary);
    save_number(out, summary->parts.ranges.count);
    ARRAY_EACH(range, summary->parts.ranges)
        save_range(out, *range);
    save_work(out, &summary->work.kernels);
    save_work(out, &summary->work.transfers);
    save_work(out, &summary->work.others);
    save_work(out, &summary->work.lines);
    save_number(out, summary->parts.devices.count);
    ARRAY_EACH(device, summary->parts.devices)
        save_device(out, *device);
    save_number(out, map_count(&summary->contexts.rows));
    MAP_EACH(context, &summary->contexts.rows)
        save_context(out, context);
    save_runs(out, process, &summary->longest_kernels);
    save_runs(out, process, &summary->longest_transfers);
    save_totals(out, summary);
}

void summary_merge(struct summary_merger *merger, struct loader *in)
{
    static void (*const lists[])(struct merge *) = {merge_range,    merge_work_row, merge_work_row,
                                                    merge_work_row, merge_work_row, merge_device,
                                                    merge_context,  merge_run,      merge_run};
    struct merge merge = {merger, merger->summary, in,
                          .measures[MEASURE_CALLS] = in->process->calls};
    merge_calls(&merge);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        merge_each(&merge, lists[i]);
    merge_totals(&merge);
    imbalance_add(&merger->imbalance, in->process, merge.measures);
    map_clear(&merge.contexts, NULL);
}

void summary_merger_finish(struct summary_merger *merger)
{
    if (imbalance_settle(&merger->imbalance))
        merger->summary->imbalance = &merger->imbalance;
}

void summary_merger_free(struct summary_merger *merger)
{
    imbalance_free(&merger->imbalance);
    map_clear(&merger->submitted, free);
}
