/* The summary for spreadsheets: one table, whose first column says what a row counts. */
#include "model/names.h"
#include "text/escape.h"
#include "views/summary/summary.h"

static void write_calls(struct text *out, const struct summary *summary)
{
    ARRAY_EACH(row, summary->calls) {
        uint64_t figures[CALL_FIGURES];
        call_row_figures(*row, figures);
        text_format(out, "call,%s,", (*row)->function->schema->api);
        text_csv(out, (*row)->function->name);
        text_format(out, ",%lu,%lu,", (*row)->count, (*row)->errors);
        for (size_t i = 0; i < CALL_FIGURES; i++)
            text_format(out, ",%lu", figures[i]);
        text_end_line(out);
    }
}

void summary_write_csv(const struct summary *summary)
{
    struct text *out = summary->view.options.out;
    text_add(out, "kind,api,name,count,errors,bytes");
    for (size_t i = 0; i < CALL_FIGURES; i++)
        text_format(out, ",%s_ns", call_figure_names[i]);
    text_end_line(out);
    write_calls(out, summary);
    ARRAY_EACH(row, summary->kernels) {
        text_add(out, "kernel,,");
        text_csv(out, (*row)->name);
        text_format(out, ",%lu,,,%lu,,,,,\n", (*row)->count, (*row)->host_time);
    }
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const struct transfer_row *row = &summary->transfers[direction];
        if (row->count)
            text_format(out, "transfer,,%s,%lu,,%lu,%lu,,,,,\n", direction_names[direction],
                        row->count, row->bytes, row->host_time);
    }
    text_format(out, "peak-memory,,all,,,%lu,,,,,,\n", summary->peak_of_all);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        text_format(out, "peak-memory,,%s,,,%lu,,,,,,\n", memory_kind_names[kind],
                    summary->peak[kind]);
}
