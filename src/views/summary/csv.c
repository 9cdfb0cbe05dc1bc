/* The summary for spreadsheets: one table, whose first column says what a row counts. */
#include "model/names.h"
#include "text/escape.h"
#include "views/summary/imbalance.h"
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
        text_add(out, ",,,\n");
    }
}

/* The columns from `total_ns` on, of a row that is no call's. */
static void end_row(struct text *out, const struct work_figures *figures, const char *part)
{
    text_format(out, ",%lu,,,,,,", figures->host_time);
    text_format(out, figures->timed ? "%lu," : ",", figures->device_time);
    text_format(out, "%lu,", figures->timed);
    text_csv(out, part);
    text_end_line(out);
}

static void write_work(struct text *out, const char *kind, const work_rows *rows)
{
    ARRAY_EACH(each, *rows) {
        const struct work_row *row = *each;
        bool has_bytes = row->name->kind == EXECUTION_COPY || row->name->kind == EXECUTION_FILL;
        struct text part = {0};
        if (row->place)
            text_frame(&part, row->place->location);
        text_add(&part, row->part ? row->part->name : "");
        text_char(&part, '\0');
        text_format(out, "%s,,", kind);
        text_csv(out, row->name->whole);
        text_format(out, has_bytes ? ",%lu,,%lu" : ",%lu,,", row->figures.count,
                    row->figures.bytes);
        end_row(out, &row->figures, part.data);
        text_free(&part);
    }
}

static void write_parts(struct text *out, const struct parts *parts)
{
    ARRAY_EACH(each, parts->ranges) {
        const struct part *range = *each;
        text_add(out, "range,,");
        text_csv(out, range->name);
        text_format(out, ",%lu,,", range->count);
        end_row(out,
                &(struct work_figures){.host_time = range->host_time,
                                       .timed = range->timed,
                                       .device_time = range->device_time},
                "");
    }
    ARRAY_EACH(device, parts->devices) {
        text_add(out, "device,,");
        text_csv(out, (*device)->name);
        text_format(out, ",,,,%lu,,,,,,%lu,,\n", (*device)->busy + (*device)->idle,
                    (*device)->busy);
    }
}

/* The columns from `count` on. */
static void end_load(struct text *out, const struct rank_load *load, const char *part)
{
    const uint64_t *measures = load->measures;
    text_format(out, ",%lu,,%lu,%lu,,,,,,%lu,,", measures[MEASURE_CALLS], measures[MEASURE_BYTES],
                measures[MEASURE_WAITING], measures[MEASURE_KERNEL_TIME]);
    text_csv(out, part);
    text_end_line(out);
}

static void write_imbalance(struct text *out, const struct imbalance *imbalance)
{
    static const char *const names[] = {"least", "median", "most"};
    struct rank_load rows[COUNT_OF(names)];
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        const struct spread *spread = &imbalance->spreads[measure];
        rows[0].measures[measure] = spread->least->measures[measure];
        rows[1].measures[measure] = spread->median->measures[measure];
        rows[2].measures[measure] = spread->most->measures[measure];
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        text_format(out, "imbalance,,%s", names[i]);
        end_load(out, &rows[i], "");
    }
    ARRAY_EACH(load, imbalance->ranks) {
        text_format(out, "rank,,%d", load->rank);
        end_load(out, load, load->host);
    }
}

void summary_write_csv(const struct summary *summary)
{
    struct text *out = summary->view.options.out;
    text_add(out, "kind,api,name,count,errors,bytes");
    for (size_t i = 0; i < CALL_FIGURES; i++)
        text_format(out, ",%s_ns", call_figure_names[i]);
    text_add(out, ",device_ns,timed,part\n");
    write_calls(out, summary);
    write_work(out, "kernel", &summary->work.kernels);
    write_work(out, "transfer", &summary->work.transfers_by_direction);
    text_format(out, "peak-memory,,all,,,%lu,,,,,,,,,\n", summary->peak_of_all);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        text_format(out, "peak-memory,,%s,,,%lu,,,,,,,,,\n", memory_kind_names[kind],
                    summary->peak[kind]);
    write_work(out, "other-command", &summary->work.others);
    write_work(out, "line", &summary->work.lines);
    write_parts(out, &summary->parts);
    text_format(out, "host-wait,,all,,,,%lu,,,,,,,,\n", summary->wait_time);
    if (summary->imbalance)
        write_imbalance(out, summary->imbalance);
}
