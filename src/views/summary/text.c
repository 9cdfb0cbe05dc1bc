/* The summary for a terminal. */
#include "model/names.h"
#include "text/columns.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "views/completeness.h"
#include "views/summary/bottleneck.h"
#include "views/summary/imbalance.h"
#include "views/summary/summary.h"

enum { COMMAND_LIMIT = 60, PART_LIMIT = 60, LINES_SHOWN = 20, CONTEXTS_SHOWN = 8, HOST_LIMIT = 20 };

static void count_cell(struct columns *table, uint64_t count)
{
    text_count(&table->cell, count);
    columns_end_cell(table);
}

static void time_cell(struct columns *table, uint64_t nanoseconds)
{
    text_duration(&table->cell, nanoseconds, " ");
    columns_end_cell(table);
}

static void measured_cell(struct columns *table, bool is_known, uint64_t nanoseconds)
{
    if (is_known)
        time_cell(table, nanoseconds);
    else
        columns_skip_cell(table);
}

static void name_cell(struct columns *table, const char *name, size_t limit)
{
    text_safe_cut(&table->cell, name, limit);
    columns_end_cell(table);
}

/* One screen has room only for the headings. */
static void print_table(const struct summary *summary, const char *title, const char *detail,
                        struct columns *table, size_t left_out)
{
    struct text *out = summary->view.options.out;
    text_end_line(out);
    if (!summary->view.options.row_limit) {
        text_colour(out, BOLD);
        text_format(out, "%s%s", title, detail);
        text_colour(out, PLAIN);
        text_end_line(out);
    }
    columns_print(table, out);
    if (left_out)
        text_format(out, "  and %zu more\n", left_out);
}

static bool has_room(const struct summary *summary, size_t rows)
{
    return !summary->view.options.row_limit || rows < summary->view.options.row_limit;
}

static void print_calls(const struct summary *summary, const char *api)
{
    struct columns table = columns_new("count,errors,total,mean,min,median,p99,max,function");
    size_t rows = 0, left_out = 0;
    ARRAY_EACH(row, summary->calls) {
        if (strcmp((*row)->function->schema->api, api) != 0)
            continue;
        if (!has_room(summary, rows++)) {
            left_out++;
            continue;
        }
        uint64_t figures[CALL_FIGURES];
        call_row_figures(*row, figures);
        count_cell(&table, (*row)->count);
        count_cell(&table, (*row)->errors);
        for (size_t i = 0; i < CALL_FIGURES; i++)
            measured_cell(&table, (*row)->times.count, figures[i]);
        name_cell(&table, (*row)->function->name, SIZE_MAX);
    }
    print_table(summary, "Calls: ", api, &table, left_out);
}

/* A table for each API, since a nested call's time is also its caller's. On one screen there is
 * room for the API that took longest, which is the outermost. */
static void print_all_calls(const struct summary *summary)
{
    struct map done = {0};
    ARRAY_EACH(row, summary->calls) {
        void **slot = map_slot_string(&done, (*row)->function->schema->api);
        if (!*slot && (map_count(&done) == 1 || !summary->view.options.row_limit))
            print_calls(summary, (*row)->function->schema->api);
        *slot = *row;
    }
    map_clear(&done, NULL);
}

static void bytes_cells(struct columns *table, const struct work_figures *figures)
{
    if (figures->bytes) {
        text_size(&table->cell, figures->bytes);
        columns_end_cell(table);
    } else {
        columns_skip_cell(table);
    }
    if (work_bandwidth(figures)) {
        text_size(&table->cell, work_bandwidth(figures));
        text_add(&table->cell, "/s");
        columns_end_cell(table);
    } else {
        columns_skip_cell(table);
    }
}

static void device_cells(struct columns *table, const struct work_figures *figures, bool is_kernel)
{
    if (figures->timed && figures->timed < figures->count)
        count_cell(table, figures->timed);
    else
        columns_skip_cell(table);
    measured_cell(table, figures->timed, figures->device_time);
    measured_cell(table, figures->timed,
                  figures->timed ? figures->device_time / figures->timed : 0);
    measured_cell(table, figures->timed && is_kernel, figures->device_max);
}

/* One screen has no table of lines, so there a row tells its costliest one. */
static const struct place *place_of(const struct summary *summary, const struct work_row *row)
{
    if (summary->view.options.row_limit)
        ARRAY_EACH(line, summary->work.lines)
            if ((*line)->name == row->name)
                return (*line)->place;
    return row->place;
}

static void work_cell(struct columns *table, const struct summary *summary,
                      const struct work_row *row)
{
    bool shows_all = summary->view.options.shows_all;
    const struct place *place = place_of(summary, row);
    text_safe(&table->cell, shows_all ? row->name->whole : row->name->shortened);
    if (row->part) {
        text_add(&table->cell, "  [");
        text_safe_cut(&table->cell, row->part->name, shows_all ? SIZE_MAX : PART_LIMIT);
        text_char(&table->cell, ']');
    }
    if (place && (row->place || place->location->line)) {
        struct frame frame = *place->location;
        if (!row->place && frame.file)
            frame = (struct frame){.file = basename(frame.file), .line = frame.line};
        text_add(&table->cell, "  at ");
        text_frame(&table->cell, &frame);
    }
    columns_end_cell(table);
}

static void print_work(const struct summary *summary, const char *title, const char *headings,
                       const work_rows *rows, size_t limit)
{
    if (!rows->count)
        return;
    struct columns table = columns_new(headings);
    size_t shown = 0;
    for (; shown < rows->count && shown < limit && has_room(summary, shown); shown++) {
        const struct work_row *row = rows->items[shown];
        count_cell(&table, row->figures.count);
        bytes_cells(&table, row->place ? &(struct work_figures){0} : &row->figures);
        device_cells(&table, &row->figures, rows == &summary->work.kernels);
        measured_cell(&table, row->name->kind != EXECUTION_OTHER, row->figures.host_time);
        work_cell(&table, summary, row);
    }
    print_table(summary, title, "", &table, rows->count - shown);
}

#define FIGURES "size,bandwidth,timed,device time,mean,max,host time"

static void print_all_work(const struct summary *summary, bool lacks_stacks)
{
    const struct work_tables *work = &summary->work;
    print_work(summary, "Kernels", "launches," FIGURES ",kernel", &work->kernels, SIZE_MAX);
    print_work(summary, "Transfers", "count," FIGURES ",direction", &work->transfers, SIZE_MAX);
    if (summary->view.options.row_limit)
        return;
    print_work(summary, "Other commands", "count," FIGURES ",command", &work->others, SIZE_MAX);
    if (work->lines.count < work->kernels.count && lacks_stacks)
        text_add(summary->view.options.out,
                 "\nA recording made with --stacks=commands has all source lines.\n");
    print_work(summary, "Source lines", "count," FIGURES ",command", &work->lines,
               summary->view.options.shows_all ? SIZE_MAX : LINES_SHOWN);
}

static void print_ranges(const struct summary *summary)
{
    struct columns table = columns_new("count,host time,launches,device time,range");
    ARRAY_EACH(range, summary->parts.ranges) {
        count_cell(&table, (*range)->count);
        time_cell(&table, (*range)->host_time);
        count_cell(&table, (*range)->launches);
        measured_cell(&table, (*range)->timed, (*range)->device_time);
        name_cell(&table, (*range)->name, SIZE_MAX);
    }
    print_table(summary, "Ranges", "", &table, 0);
}

static void print_devices(const struct summary *summary)
{
    struct columns table = columns_new("busy,idle,busy share,device");
    ARRAY_EACH(each, summary->parts.devices) {
        const struct device *device = *each;
        time_cell(&table, device->busy);
        time_cell(&table, device->idle);
        text_percent(&table.cell, device->busy, device->busy + device->idle);
        columns_end_cell(&table);
        name_cell(&table, device->name, SIZE_MAX);
    }
    print_table(summary, "Devices", "", &table, 0);
}

static void print_contexts(const struct summary *summary)
{
    struct columns table = columns_new(
        "queues,buffers,images,launches,kernel time,transfers,size,transfer time,context");
    const struct context_row *row;
    size_t shown = 0;
    MAP_EACH(row, &summary->contexts.rows) {
        if (shown == CONTEXTS_SHOWN && summary->imbalance && !summary->view.options.shows_all)
            break;
        shown++;
        count_cell(&table, row->queues);
        count_cell(&table, row->buffers);
        count_cell(&table, row->images);
        count_cell(&table, row->kernels.count);
        measured_cell(&table, row->kernels.timed, row->kernels.device_time);
        count_cell(&table, row->transfers.count);
        text_size(&table.cell, row->transfers.bytes);
        columns_end_cell(&table);
        measured_cell(&table, row->transfers.timed, row->transfers.device_time);
        name_cell(&table, row->name, SIZE_MAX);
    }
    print_table(summary, "Contexts", "", &table, map_count(&summary->contexts.rows) - shown);
}

static void print_longest(const struct summary *summary, const char *title, const char *headings,
                          const struct longest *longest)
{
    if (!longest->count)
        return;
    struct columns table = columns_new(headings);
    for (const struct long_run *run = longest->runs; run < longest->runs + longest->count; run++) {
        time_cell(&table, run->time);
        bytes_cells(&table, &(struct work_figures){.bytes = run->bytes,
                                                   .timed_bytes = run->bytes,
                                                   .device_time = run->time});
        text_format(&table.cell, "%d", run->tid);
        columns_end_cell(&table);
        count_cell(&table, run->sequence);
        text_safe(&table.cell,
                  summary->view.options.shows_all ? run->name->whole : run->name->shortened);
        if (run->submitted->shape.global[0]) {
            text_add(&table.cell, "  [");
            text_shape(&table.cell, &run->submitted->shape);
            text_char(&table.cell, ']');
        }
        if (run->queue)
            text_format(&table.cell, "  on %s", run->queue);
        columns_end_cell(&table);
    }
    print_table(summary, title, "", &table, 0);
}

#define RUN_FIGURES "device time,size,bandwidth,thread,call"

/* What one screen has no room for. */
static void print_details(const struct summary *summary)
{
    print_longest(summary, "Longest kernels", RUN_FIGURES ",kernel", &summary->longest_kernels);
    print_longest(summary, "Longest transfers", RUN_FIGURES ",direction",
                  &summary->longest_transfers);
    if (map_count(&summary->contexts.rows))
        print_contexts(summary);
    if (summary->parts.devices.count)
        print_devices(summary);
}

static void begin_figure(struct text *out, const char *title)
{
    text_colour(out, BOLD);
    text_add(out, title);
    text_colour(out, PLAIN);
}

static void text_measure(struct text *out, const struct rank_load *load, enum measure measure)
{
    if (measure == MEASURE_CALLS)
        text_count(out, load->measures[measure]);
    else if (measure == MEASURE_BYTES)
        text_size(out, load->measures[measure]);
    else
        text_duration(out, load->measures[measure], " ");
}

static const char *const measure_names[] = {"kernel time", "waiting", "calls", "bytes copied"};

static void spread_cells(struct columns *table, const struct spread *spread, enum measure measure)
{
    const struct rank_load *loads[] = {spread->least, spread->median, spread->most};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        text_measure(&table->cell, loads[i], measure);
        columns_end_cell(table);
    }
    text_add(&table->cell, measure_names[measure]);
    if (spread->least->measures[measure] < spread->most->measures[measure])
        text_format(&table->cell, ": least on rank %d, most on rank %d", spread->least->rank,
                    spread->most->rank);
    columns_end_cell(table);
}

static void print_slowest(struct text *out, const struct imbalance *imbalance)
{
    if (!imbalance->slowest.count)
        return;
    text_format(out, "  slowest by %s:", measure_names[imbalance->slowest_by]);
    ARRAY_EACH(load, imbalance->slowest) {
        text_format(out, "%s rank %d ", load == imbalance->slowest.items ? "" : ",", (*load)->rank);
        if (imbalance->hosts > 1) {
            text_add(out, "on ");
            text_safe_cut(out, (*load)->host, HOST_LIMIT);
            text_char(out, ' ');
        }
        text_char(out, '(');
        text_measure(out, *load, imbalance->slowest_by);
        text_char(out, ')');
    }
    text_end_line(out);
}

static void print_imbalance(const struct summary *summary)
{
    const struct imbalance *imbalance = summary->imbalance;
    struct columns table = columns_new("least,median,most,of each rank");
    for (enum measure measure = 0; measure < MEASURES; measure++)
        if (imbalance->spreads[measure].most->measures[measure])
            spread_cells(&table, &imbalance->spreads[measure], measure);
    char *detail = memory_format("%zu ranks on %zu host%s", imbalance->ranks.count,
                                 imbalance->hosts, plural(imbalance->hosts));
    print_table(summary, "Imbalance: ", detail, &table, 0);
    print_slowest(summary->view.options.out, imbalance);
    free(detail);
}

/* Allocations and frees count among the launches, where nobody would look for them. */
static void print_costly_memory_call(const struct summary *summary)
{
    struct text *out = summary->view.options.out;
    if (bottleneck_of_steady_state(&summary->budget) != USE_LAUNCHES)
        return;
    ARRAY_EACH(each, summary->calls) {
        const struct call_row *row = *each;
        if (!(row->function->meaning->verbs & (VERB_BIT(ALLOCATES) | VERB_BIT(FREES))) ||
            row->times.total < summary->budget.times[USE_LAUNCHES] / 4)
            continue;
        text_format(out, "  launches include allocations and frees: %s took ", row->function->name);
        text_duration(out, row->times.total, " ");
        text_add(out, " of the whole run\n");
        return;
    }
}

static void print_verdict(const struct summary *summary, const struct recording *recording)
{
    struct text *out = summary->view.options.out;
    if (recording->filter) {
        text_add(out, "No verdict: it needs every call, and a filter chose some\n");
        return;
    }
    text_colour(out, BOLD);
    text_bottleneck(out, &summary->budget, 0);
    text_colour(out, PLAIN);
    if (summary->imbalance && summary->imbalance->verdict_rank >= 0)
        text_format(out, " (process %d of rank %d)", summary->budget.pid,
                    summary->imbalance->verdict_rank);
    else if (recording->processes.count > 1)
        text_format(out, " (process %d)", summary->budget.pid);
    text_end_line(out);
    for (unsigned line = 1; line < BOTTLENECK_LINES; line++) {
        size_t start = out->size;
        text_add(out, "  ");
        text_bottleneck(out, &summary->budget, line);
        if (out->size > start + 2)
            text_end_line(out);
        else
            out->size = start;
    }
    if (recording->processes.count == 1)
        print_costly_memory_call(summary);
}

static void print_memory(const struct summary *summary, bool is_filtered)
{
    struct text *out = summary->view.options.out;
    const char *separator = " (";
    begin_figure(out, is_filtered ? "Peak memory of the whole run: " : "Peak memory: ");
    text_size(out, summary->peak_of_all);
    for (int kind = 0; kind < MEMORY_KINDS; kind++) {
        if (!summary->peak[kind])
            continue;
        text_format(out, "%s%s ", separator, memory_kind_names[kind]);
        text_size(out, summary->peak[kind]);
        separator = ", ";
    }
    text_add(out, ")\n");
}

static void print_heading(struct text *out, const struct recording *recording)
{
    if (recording->launches.count) {
        const struct launch_page *launch = &recording->launches.items[0]->page;
        text_safe_cut(out, launch->command, COMMAND_LIMIT);
        text_add(out, ": ");
        if (launch->state == LAUNCH_ENDED) {
            text_duration(out, launch->end.nanoseconds - launch->start.nanoseconds, " ");
            text_add(out, ", ");
        }
    }
    size_t processes = recording->processes.count;
    if (recording->filter) {
        text_count(out, recording->chosen_calls);
        text_add(out, " of ");
    }
    text_count(out, recording_calls(recording));
    text_format(out, " call%s in %zu process%s\n", plural(recording_calls(recording)), processes,
                processes == 1 ? "" : "es");
    ARRAY_EACH(process, recording->processes) {
        if (process_ending(*process) > ENDING_CALLED_EXIT) {
            text_ending(out, *process);
            text_end_line(out);
            break;
        }
    }
}

static void print_totals(const struct summary *summary, bool is_filtered)
{
    struct text *out = summary->view.options.out;
    if (summary->peak_of_all)
        print_memory(summary, is_filtered);
    if (summary->wait_time && !summary->view.options.row_limit) {
        begin_figure(out, "Host waiting: ");
        text_duration(out, summary->wait_time, " ");
        text_add(out, " in waits and blocking commands\n");
    }
    if (summary->executions.dropped) {
        begin_figure(out, "Dropped: ");
        text_count(out, summary->executions.dropped);
        text_format(out, " device time%s that cannot be right\n",
                    plural(summary->executions.dropped));
    }
}

void summary_write_text(const struct summary *summary, const struct recording *recording)
{
    struct text *out = summary->view.options.out;
    if (!summary->calls.count)
        return;
    print_heading(out, recording);
    print_all_calls(summary);
    print_all_work(summary, recording->launches.count && !recording->imported_into &&
                                recording->launches.items[0]->page.stack_level < STACKS_COMMANDS);
    if (summary->parts.ranges.count)
        print_ranges(summary);
    if (!summary->view.options.row_limit)
        print_details(summary);
    if (summary->imbalance)
        print_imbalance(summary);
    text_end_line(out);
    print_totals(summary, recording->filter);
    print_verdict(summary, recording);
}
