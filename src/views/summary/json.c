/* The summary for scripts. Keys are only ever added. */
#include "model/names.h"
#include "text/escape.h"
#include "views/completeness.h"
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

static void write_work(struct text *out, const struct summary *summary)
{
    text_add(out, " \"kernels\": [");
    ARRAY_EACH(row, summary->kernels) {
        text_format(out, "%s\n  {\"name\": ", row == summary->kernels.items ? "" : ",");
        text_json(out, (*row)->name);
        text_format(out, ", \"count\": %lu, \"host_ns\": %lu, \"device_ns\": null}", (*row)->count,
                    (*row)->host_time);
    }
    text_add(out, "],\n \"transfers\": [");
    const char *separator = "";
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const struct transfer_row *row = &summary->transfers[direction];
        if (!row->count)
            continue;
        text_format(
            out, "%s\n  {\"direction\": \"%s\", \"count\": %lu, \"bytes\": %lu, \"host_ns\": %lu}",
            separator, direction_names[direction], row->count, row->bytes, row->host_time);
        separator = ",";
    }
    text_add(out, "],\n");
}

void summary_write_json(const struct summary *summary, const struct recording *recording)
{
    struct text *out = summary->view.options.out;
    text_format(out, "{\"complete\": %s, \"lost_calls\": %lu,\n",
                recording_is_complete(recording) ? "true" : "false",
                recording_lost_calls(recording));
    write_processes(out, recording);
    write_calls(out, summary);
    write_work(out, summary);
    text_format(out, " \"memory\": {\"peak_bytes\": %lu", summary->peak_of_all);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        text_format(out, ", \"peak_%s_bytes\": %lu", memory_kind_names[kind], summary->peak[kind]);
    text_add(out, "}}\n");
}
