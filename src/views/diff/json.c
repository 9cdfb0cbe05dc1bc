/* A diff for scripts. Keys are only ever added. */
#include "text/escape.h"
#include "views/completeness.h"
#include "views/diff/diff.h"

static const char *const side_keys[] = {"old", "new"};

static void write_pair(struct text *out, const char *key, const struct pair *pair)
{
    text_format(out, "\"%s\": ", key);
    for (enum side side = 0; side < SIDES; side++)
        text_format(out, pair->is_unknown[side] ? "%s\"%s\": null" : "%s\"%s\": %lu",
                    side ? ", " : "{", side_keys[side], pair->of[side]);
    text_char(out, '}');
}

static void write_side(struct text *out, const struct diff *diff, enum side side)
{
    const struct recording *recording = diff->sides[side].recording;
    text_format(out, "%s\"%s\": {\"path\": ", side ? " " : "{", side_keys[side]);
    text_json(out, recording->path);
    text_add(out, ", \"command\": ");
    text_json(out, recording->launches.count ? recording->launches.items[0]->page.command : NULL);
    if (recording->filter) {
        text_add(out, ", \"filter\": {\"options\": ");
        text_json(out, recording->filter);
        text_format(out, ", \"chosen_calls\": %lu}", recording->chosen_calls);
    }
    text_format(out, ", \"complete\": %s},\n", recording_is_complete(recording) ? "true" : "false");
}

static void write_table(const struct diff *diff, enum diff_table table,
                        const struct view_options *options)
{
    static const char *const keys[DIFF_TABLES][2 + ROW_FIGURES] = {
        {"calls", "name", "count", "errors", "total_ns"},
        {"kernels", "name", "count", NULL, "device_ns"},
        {"transfers", "direction", "count", "bytes", "device_ns"},
    };
    struct text *out = options->out;
    const char *separator = "";
    text_format(out, " \"%s\": [", keys[table][0]);
    ARRAY_EACH(row, diff->tables[table]) {
        if (!options->shows_all && !diff_row_has_changed(*row))
            continue;
        text_format(out, "%s\n  {", separator);
        if ((*row)->api)
            text_format(out, "\"api\": \"%s\", ", (*row)->api);
        text_format(out, "\"%s\": ", keys[table][1]);
        text_json(out, (*row)->name);
        for (enum row_figure figure = 0; figure < ROW_FIGURES; figure++) {
            if (!keys[table][2 + figure])
                continue;
            text_add(out, ", ");
            write_pair(out, keys[table][2 + figure], &(*row)->figures[figure]);
        }
        text_char(out, '}');
        separator = ",";
    }
    text_add(out, "],\n");
}

static void write_location(struct text *out, const struct frame *frame)
{
    text_add(out, frame ? ", \"location\": {\"file\": " : ", \"location\": null");
    if (!frame)
        return;
    text_json(out, frame->file);
    text_format(out, frame->line ? ", \"line\": %u" : ", \"line\": null", frame->line);
    text_add(out, ", \"function\": ");
    text_json(out, frame->function);
    text_char(out, '}');
}

static void write_findings(struct text *out, const struct diff *diff)
{
    text_add(out, " \"findings\": [");
    ARRAY_EACH(change, diff->findings) {
        const struct finding *finding = change->finding;
        text_format(out, "%s\n  {\"rule\": \"%s\", \"severity\": \"%s\", ",
                    change == diff->findings.items ? "" : ",", finding->rule->id,
                    severity_names[finding->severity]);
        write_pair(out, "count", &change->count);
        text_add(out, ", \"message\": ");
        text_json(out, finding->message);
        write_location(out, finding->place->location);
        text_char(out, '}');
    }
    text_add(out, "],\n");
}

static void write_parted_call(struct text *out, const struct parted_call *call)
{
    if (!call->function) {
        text_add(out, "null");
        return;
    }
    text_add(out, "{\"name\": ");
    text_json(out, call->function);
    text_format(out, ", \"pid\": %d, \"tid\": %d, \"sequence\": %lu, \"begin_ns\": %ld, \"text\": ",
                call->pid, call->tid, call->sequence, call->time);
    text_json(out, call->text);
    write_location(out, call->location);
    text_char(out, '}');
}

static void write_parting(struct text *out, const struct parting *parting)
{
    if (!parting->is_found) {
        text_add(out, " \"parting\": null,\n");
        return;
    }
    text_format(out, " \"parting\": {\"process\": %u, \"thread\": %u, \"equal_calls\": %lu, ",
                parting->rank.process, parting->rank.thread, parting->equal_calls);
    text_add(out, "\"parameter\": ");
    text_json(out, parting->parameter);
    for (enum side side = 0; side < SIDES; side++) {
        text_format(out, ",\n  \"%s\": ", side_keys[side]);
        write_parted_call(out, &parting->calls[side]);
    }
    text_add(out, "},\n");
}

void diff_write_json(const struct diff *diff, const struct view_options *options)
{
    struct text *out = options->out;
    for (enum side side = 0; side < SIDES; side++)
        write_side(out, diff, side);
    for (enum metric metric = 0; metric < METRICS && metrics[metric].key; metric++) {
        text_add(out, metric ? ",\n  " : " \"totals\": {\n  ");
        write_pair(out, metrics[metric].key, &diff->totals[metric]);
    }
    text_add(out, "},\n");
    for (enum diff_table table = 0; table < DIFF_TABLES; table++)
        write_table(diff, table, options);
    write_findings(out, diff);
    write_parting(out, diff->parting);
    text_add(out, " \"failed\": [");
    ARRAY_EACH(failure, diff->failures) {
        text_add(out, failure == diff->failures.items ? "" : ", ");
        text_json(out, *failure);
    }
    text_add(out, "]}\n");
}
