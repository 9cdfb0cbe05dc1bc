#include "views/summary/summary.h"

#include "model/names.h"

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

static void count_work(struct summary *summary, const struct work *work, uint64_t host_time)
{
    if (!work->kernel) {
        struct transfer_row *row = &summary->transfers[work->direction];
        *row = (struct transfer_row){row->count + 1, row->bytes + work->bytes,
                                     row->host_time + host_time};
        return;
    }
    const char *name = kernel_name(work->kernel);
    struct kernel_row **row =
        (struct kernel_row **)map_slot_string(&summary->kernels_by_name, name);
    if (!*row) {
        ARRAY_PUSH(summary->kernels, *row = NEW(struct kernel_row));
        (*row)->name = memory_string(name);
    }
    (*row)->count++;
    (*row)->host_time += host_time;
}

static void count_call(struct observer *observer, const struct action *action)
{
    struct summary *summary = (struct summary *)observer;
    const struct call *call = action->call;
    uint32_t number = call->function->number;
    if (call->function->is_note)
        return;
    struct call_row *row =
        number < summary->by_number.count ? summary->by_number.items[number] : NULL;
    if (!row)
        row = new_call_row(summary, call->function);
    uint64_t time = call->has_returned ? call->end - call->begin : 0;
    row->count++;
    row->errors += call->failed;
    if (call->has_returned)
        histogram_add(&row->times, time);
    /* Work is counted once, at the outermost API. */
    if (action->work.count && !call->failed && !call->is_beneath)
        ARRAY_EACH(work, action->work)
            count_work(summary, work, time / action->work.count);
}

static void raise_to(uint64_t *most, uint64_t value)
{
    if (value > *most)
        *most = value;
}

static void count_memory(struct observer *observer, struct process_model *process)
{
    struct summary *summary = (struct summary *)observer;
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        raise_to(&summary->peak[kind], process->memory[kind].peak);
    raise_to(&summary->peak_of_all, process->all_memory.peak);
}

static int compare_calls(const void *first, const void *second)
{
    const struct call_row *a = *(struct call_row *const *)first,
                          *b = *(struct call_row *const *)second;
    return a->times.total != b->times.total ? COMPARE(b->times.total, a->times.total)
                                            : strcmp(a->function->name, b->function->name);
}

static int compare_kernels(const void *first, const void *second)
{
    const struct kernel_row *a = *(struct kernel_row *const *)first,
                            *b = *(struct kernel_row *const *)second;
    return a->count != b->count ? COMPARE(b->count, a->count) : strcmp(a->name, b->name);
}

static void finish(struct view *view, const struct recording *recording)
{
    struct summary *summary = (struct summary *)view;
    ARRAY_SORT(summary->calls, compare_calls);
    ARRAY_SORT(summary->kernels, compare_kernels);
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
    ARRAY_EACH(row, summary->kernels)
        free((*row)->name);
    map_clear(&summary->calls_by_name, free);
    map_clear(&summary->kernels_by_name, free);
    ARRAY_FREE(summary->by_number);
    ARRAY_FREE(summary->calls);
    ARRAY_FREE(summary->kernels);
    free(summary);
}

struct view *summary_view_new(const struct view_options *options)
{
    struct summary *summary = NEW(struct summary);
    summary->view = (struct view){
        .observer = {.depth = MODEL_OBJECTS, .after = count_call, .process_end = count_memory},
        .options = *options,
        .finish = finish,
        .free = summary_free,
    };
    return &summary->view;
}
