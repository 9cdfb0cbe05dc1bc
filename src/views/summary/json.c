/* The summary for scripts. Keys are only ever added. */
#include "model/names.h"
#include "text/escape.h"
#include "views/completeness.h"
#include "views/omissions.h"
#include "views/summary/bottleneck.h"
#include "views/summary/imbalance.h"
#include "views/summary/summary.h"

static void write_processes(struct text *out, const struct recording *recording)
{
    text_add(out, " \"processes\": [");
    ARRAY_EACH(entry, recording->processes) {
        const struct process *process = *entry;
        text_format(out, "%s\n  {\"pid\": %d, \"command\": ",
                    entry == recording->processes.items ? "" : ",", process->control.pid);
        text_json(out, process->control.command);
        text_add(out, ", \"host\": ");
        text_json(out, process->launch->page.host);
        if (process->launch->page.rank >= 0)
            text_format(out, ", \"rank\": %d", process->launch->page.rank);
        text_format(out, ", \"calls\": %lu}", process->calls);
    }
    text_add(out, "],\n");
}

static void write_calls(struct text *out, const struct summary *summary)
{
    text_add(out, " \"calls\": [");
    ARRAY_EACH(row, summary->calls) {
        uint64_t figures[CALL_FIGURES];
        call_row_figures(*row, figures);
        text_format(out,
                    "%s\n  {\"api\": \"%s\", \"name\": ", row == summary->calls.items ? "" : ",",
                    (*row)->function->schema->api);
        text_json(out, (*row)->function->name);
        text_format(out, ", \"count\": %lu, \"errors\": %lu", (*row)->count, (*row)->errors);
        for (size_t i = 0; i < CALL_FIGURES; i++)
            text_format(out, ", \"%s_ns\": %lu", call_figure_names[i], figures[i]);
        text_char(out, '}');
    }
    text_add(out, "],\n");
}

static void write_measured(struct text *out, const char *key, bool is_known, uint64_t number)
{
    text_format(out, is_known ? ", \"%s\": %lu" : ", \"%s\": null", key, number);
}

static void write_name(struct text *out, const struct work_row *row)
{
    const struct work_name *name = row->name;
    text_add(out, name->kind == EXECUTION_COPY && !row->place ? "\"direction\": " : "\"name\": ");
    text_json(out, name->whole);
    if (name->kind == EXECUTION_KERNEL || row->place) {
        text_add(out, ", \"short_name\": ");
        text_json(out, name->shortened);
    }
}

static void write_place(struct text *out, const struct work_row *row)
{
    static const char *const kinds[] = {"kernel", "transfer", "fill", "other"};
    const struct frame *frame = row->place->location;
    text_format(out, ", \"kind\": \"%s\", \"file\": ", kinds[row->name->kind]);
    text_json(out, frame->file);
    write_measured(out, "line", frame->line, frame->line);
    text_add(out, ", \"function\": ");
    text_json(out, frame->function);
    text_add(out, ", \"module\": ");
    text_json(out, frame->module);
}

static void write_figures(struct text *out, const struct work_row *row)
{
    const struct work_figures *figures = &row->figures;
    bool has_bytes = row->name->kind == EXECUTION_COPY || row->name->kind == EXECUTION_FILL;
    text_format(out, ", \"count\": %lu", figures->count);
    if (has_bytes)
        text_format(out, ", \"bytes\": %lu", figures->bytes);
    write_measured(out, "host_ns", row->name->kind != EXECUTION_OTHER, figures->host_time);
    write_measured(out, "device_ns", figures->timed, figures->device_time);
    write_measured(out, "device_min_ns", figures->timed, figures->device_min);
    write_measured(out, "device_max_ns", figures->timed, figures->device_max);
    text_format(out, ", \"timed\": %lu", figures->timed);
    if (has_bytes)
        write_measured(out, "bytes_per_second", figures->device_time, work_bandwidth(figures));
}

static void write_work(struct text *out, const char *key, const work_rows *rows, enum split split)
{
    text_format(out, " \"%s\": [", key);
    ARRAY_EACH(row, *rows) {
        text_add(out, row == rows->items ? "\n  {" : ",\n  {");
        write_name(out, *row);
        if (split) {
            text_format(out, ", \"%s\": ", split_names[split]);
            text_json(out, (*row)->part ? (*row)->part->name : NULL);
        }
        if ((*row)->place)
            write_place(out, *row);
        write_figures(out, *row);
        text_char(out, '}');
    }
    text_add(out, "],\n");
}

static void write_ranges(struct text *out, const struct parts *parts)
{
    text_add(out, " \"ranges\": [");
    ARRAY_EACH(each, parts->ranges) {
        const struct part *range = *each;
        text_format(out, "%s\n  {\"name\": ", each == parts->ranges.items ? "" : ",");
        text_json(out, range->name);
        text_format(out, ", \"count\": %lu, \"host_ns\": %lu, \"launches\": %lu", range->count,
                    range->host_time, range->launches);
        write_measured(out, "device_ns", range->timed, range->device_time);
        text_char(out, '}');
    }
    text_add(out, "],\n");
}

static void write_devices(struct text *out, const struct parts *parts)
{
    text_add(out, " \"devices\": [");
    ARRAY_EACH(device, parts->devices) {
        text_format(out, "%s\n  {\"name\": ", device == parts->devices.items ? "" : ",");
        text_json(out, (*device)->name);
        text_format(out, ", \"busy_ns\": %lu, \"idle_ns\": %lu}", (*device)->busy, (*device)->idle);
    }
    text_add(out, "],\n");
}

static void write_contexts(struct text *out, const struct context_table *contexts)
{
    const char *separator = "";
    const struct context_row *row;
    text_add(out, " \"contexts\": [");
    MAP_EACH(row, &contexts->rows) {
        text_format(out, "%s\n  {\"name\": ", separator);
        text_json(out, row->name);
        text_format(out, ", \"queues\": %lu, \"buffers\": %lu, \"images\": %lu, \"launches\": %lu",
                    row->queues, row->buffers, row->images, row->kernels.count);
        write_measured(out, "kernel_ns", row->kernels.timed, row->kernels.device_time);
        text_format(out, ", \"transfers\": %lu, \"bytes\": %lu", row->transfers.count,
                    row->transfers.bytes);
        write_measured(out, "transfer_ns", row->transfers.timed, row->transfers.device_time);
        text_char(out, '}');
        separator = ",";
    }
    text_add(out, "],\n");
}

static void write_sizes(struct text *out, const char *key, const uint64_t sizes[3])
{
    text_format(out, sizes[0] ? ", \"%s\": [%lu, %lu, %lu]" : ", \"%s\": null", key, sizes[0],
                sizes[1], sizes[2]);
}

static void write_long_run(struct text *out, const struct long_run *run)
{
    write_name(out, &(struct work_row){.name = run->name});
    text_format(out, ", \"begin_ns\": %ld, \"device_ns\": %lu", run->begin, run->time);
    if (run->name->kind == EXECUTION_KERNEL) {
        write_sizes(out, "global_size", run->submitted->shape.global);
        write_sizes(out, "group_size", run->submitted->shape.local);
    } else {
        text_format(out, ", \"bytes\": %lu", run->bytes);
        write_measured(out, "bytes_per_second", run->time, long_run_bandwidth(run));
    }
    text_add(out, ", \"context\": ");
    text_json(out, run->submitted->context ? run->submitted->context->name : NULL);
    text_add(out, ", \"queue\": ");
    text_json(out, run->queue);
    text_add(out, ", \"device\": ");
    text_json(out, run->device);
    text_format(out, ", \"pid\": %d, \"tid\": %d, \"sequence\": %lu", run->pid, run->tid,
                run->sequence);
}

static void write_longest(struct text *out, const char *key, const struct longest *longest)
{
    text_format(out, " \"%s\": [", key);
    for (size_t i = 0; i < longest->count; i++) {
        text_add(out, i ? ",\n  {" : "\n  {");
        write_long_run(out, &longest->runs[i]);
        text_char(out, '}');
    }
    text_add(out, "],\n");
}

static void write_verdict(struct text *out, const struct budget *budget)
{
    enum time_use bound = bottleneck_of(budget), steady = bottleneck_of_steady_state(budget);
    text_add(out, " \"verdict\": {\"bound_by\": ");
    text_json(out, bound == USE_START_UP ? NULL : time_use_keys[bound]);
    text_add(out, ", \"steady_bound_by\": ");
    text_json(out, steady == USE_START_UP ? NULL : time_use_keys[steady]);
    text_format(out, ", \"pid\": %d, \"steady_ns\": %lu, \"start_up_builds_ns\": %lu,\n  ",
                budget->pid, budget_steady_time(budget), budget->start_up_builds);
    for (enum time_use use = 0; use < USES; use++)
        text_format(out, "\"%s_ns\": %lu, ", time_use_keys[use], budget->times[use]);
    text_add(out, "\"text\": [");
    for (unsigned i = 0; i < BOTTLENECK_LINES; i++) {
        struct text line = {0};
        text_bottleneck(&line, budget, i);
        if (line.size) {
            text_add(out, i ? ", " : "");
            text_json_bytes(out, line.data, line.size);
        }
        text_free(&line);
    }
    text_add(out, "]},\n");
}

static void write_ranks(struct text *out, const struct imbalance *imbalance)
{
    text_add(out, " \"ranks\": [");
    ARRAY_EACH(load, imbalance->ranks) {
        text_format(out,
                    "%s\n  {\"rank\": %d, \"host\": ", load == imbalance->ranks.items ? "" : ",",
                    load->rank);
        text_json(out, load->host);
        for (enum measure measure = 0; measure < MEASURES; measure++)
            text_format(out, ", \"%s\": %lu", measure_keys[measure], load->measures[measure]);
        text_char(out, '}');
    }
    text_add(out, "],\n");
}

static void write_imbalance(struct text *out, const struct imbalance *imbalance)
{
    text_add(out, " \"imbalance\": {");
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        const struct spread *spread = &imbalance->spreads[measure];
        text_format(out,
                    "\n  \"%s\": {\"least\": %lu, \"median\": %lu, \"most\": %lu, "
                    "\"least_rank\": %d, \"most_rank\": %d},",
                    measure_keys[measure], spread->least->measures[measure],
                    spread->median->measures[measure], spread->most->measures[measure],
                    spread->least->rank, spread->most->rank);
    }
    text_format(out, "\n  \"slowest_by\": \"%s\", \"slowest_ranks\": [",
                measure_keys[imbalance->slowest_by]);
    ARRAY_EACH(load, imbalance->slowest)
        text_format(out, "%s%d", load == imbalance->slowest.items ? "" : ", ", (*load)->rank);
    text_add(out, "]},\n");
}

void summary_write_json(const struct summary *summary, const struct recording *recording)
{
    struct text *out = summary->view.options.out;
    text_format(out, "{\"complete\": %s, \"lost_calls\": %lu,\n",
                recording_is_complete(recording) ? "true" : "false",
                recording_lost_calls(recording));
    json_write_omissions(out, recording);
    write_processes(out, recording);
    write_calls(out, summary);
    write_work(out, "kernels", &summary->work.kernels, summary->parts.split);
    write_work(out, "transfers", &summary->work.transfers_by_direction, summary->parts.split);
    write_work(out, "other_commands", &summary->work.others, summary->parts.split);
    write_work(out, "lines", &summary->work.lines, SPLIT_NONE);
    if (summary->parts.split == SPLIT_RANGE)
        write_ranges(out, &summary->parts);
    write_devices(out, &summary->parts);
    write_contexts(out, &summary->contexts);
    write_longest(out, "longest_kernels", &summary->longest_kernels);
    write_longest(out, "longest_transfers", &summary->longest_transfers);
    text_format(out, " \"host_wait_ns\": %lu, \"dropped_device_times\": %lu,\n", summary->wait_time,
                summary->executions.dropped);
    if (summary->imbalance) {
        write_ranks(out, summary->imbalance);
        write_imbalance(out, summary->imbalance);
    }
    if (recording->filter)
        text_add(out, " \"verdict\": null,\n");
    else
        write_verdict(out, &summary->budget);
    text_format(out, " \"memory\": {\"peak_bytes\": %lu", summary->peak_of_all);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        text_format(out, ", \"peak_%s_bytes\": %lu", memory_kind_names[kind], summary->peak[kind]);
    text_add(out, "}}\n");
}
