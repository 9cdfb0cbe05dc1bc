/* Findings as a compiler would show them. */
#include <ctype.h>

#include "format/recording.h"
#include "views/findings/findings.h"

enum { CALLER_LIMIT = 4, LOG_LINE_LIMIT = 30, SOURCE_COLUMNS = 120, ROLE_WIDTH = 14 };

static const enum colour colours[] = {RED, YELLOW, BLUE};

char *finding_message(const struct finding *finding)
{
    /* Of an imported trace, the message already says which call it was. */
    bool is_imported = finding->process->recording->imported_into;
    bool lacks_stack = !is_imported && !finding->place->has_stack && !finding->place->location;
    bool needs_all = !(finding->function->meaning->verbs & ~(VERB_BIT(PROBES) | VERB_BIT(POLLS)));
    return memory_format("%s%s", finding->message,
                         !lacks_stack ? ""
                         : needs_all  ? " (no stack was taken; --stacks=all takes one)"
                                      : " (no stack was taken; --stacks=commands takes one)");
}

static void print_source(struct text *out, const struct place *place)
{
    if (!place->source)
        return;
    text_colour(out, DIM);
    text_format(out, "%5u | ", place->location->line);
    text_colour(out, PLAIN);
    text_safe_cut(out, place->source, SOURCE_COLUMNS);
    text_end_line(out);
}

static void print_label(struct text *out, const char *role, const char *word)
{
    size_t length = strlen(role) + strlen(word);
    text_format(out, "  %s%s", role, word);
    text_spaces(out, length < ROLE_WIDTH ? ROLE_WIDTH - length : 1);
}

static void print_place(struct text *out, const struct finding *finding)
{
    const struct place *place = finding->place;
    text_colour(out, BLUE);
    text_add(out, "  --> ");
    text_colour(out, PLAIN);
    if (!place->location) {
        text_format(out, "a call of %s\n", finding->function->name);
        return;
    }
    text_frame(out, place->location);
    if (!place->location->line && place->why_no_line)
        text_format(out, " (%s)", place->why_no_line);
    text_end_line(out);
    print_source(out, place);
    size_t callers = 0;
    ARRAY_EACH(frame, place->frames) {
        if (frame <= place->location || frame->owner != FRAME_USER ||
            (!frame->function && !frame->line) || callers++ >= CALLER_LIMIT)
            continue;
        print_label(out, "called", " from");
        text_frame(out, frame);
        text_end_line(out);
    }
}

static void print_related(struct text *out, const struct related *related)
{
    print_label(out, related->role, " at");
    if (related->place->location)
        text_frame(out, related->place->location);
    else
        text_format(out, "a call of %s", related->function->name);
    if (related->detail)
        text_format(out, "%s %s", isdigit(*related->detail) ? "," : ":", related->detail);
    text_end_line(out);
}

static void print_log(struct text *out, const char *log)
{
    for (size_t lines = 0, length; *(log += strspn(log, "\r\n")); log += length) {
        length = strcspn(log, "\r\n");
        text_add(out, "      | ");
        if (++lines > LOG_LINE_LIMIT) {
            text_add(out, "(more with --format json)\n");
            return;
        }
        text_safe_bytes(out, log, length);
        text_end_line(out);
    }
}

static void print_tally(struct text *out, const struct finding *finding)
{
    bool is_advice = finding->severity == SEVERITY_ADVICE;
    text_colour(out, DIM);
    text_add(out, "  ");
    if (is_advice || finding->count > 1) {
        text_add(out, is_advice ? "cost " : "seen ");
        text_count(out, finding->count);
        text_format(out, " %s%s", is_advice ? "call" : "time", plural(finding->count));
        if (finding->bytes) {
            text_add(out, ", ");
            text_size(out, finding->bytes);
        }
        if (is_advice) {
            text_add(out, ", ");
            text_duration(out, finding->time, " ");
        }
        text_add(out, "; ");
    }
    text_format(out, "`xputrace rules %s` explains", finding->rule->id);
    text_colour(out, PLAIN);
    text_end_line(out);
}

static void print_finding(struct text *out, const struct finding *finding)
{
    char *message = finding_message(finding);
    text_colour(out, colours[finding->severity]);
    text_format(out, "%s[%s]", severity_names[finding->severity], finding->rule->id);
    text_colour(out, PLAIN);
    text_colour(out, BOLD);
    text_format(out, ": %s", message);
    text_colour(out, PLAIN);
    text_end_line(out);
    free(message);
    print_place(out, finding);
    ARRAY_EACH(related, finding->related)
        print_related(out, related);
    if (finding->ranks.count) {
        text_add(out, "  on ");
        text_ranks(out, &finding->ranks);
        text_end_line(out);
    }
    if (finding->log)
        print_log(out, finding->log);
    if (finding->help)
        text_format(out, "  help: %s\n", finding->help);
    print_tally(out, finding);
}

/* Rules that were skipped for one reason share a line. */
static void print_skipped(struct text *out, const struct verdict *verdict)
{
    const char *reason = NULL;
    ARRAY_EACH(skipped, verdict->skipped) {
        bool is_new = !reason || strcmp(reason, skipped->reason) != 0;
        if (is_new)
            text_format(out, "%snot checked, because %s: ", reason ? "\n" : "", skipped->reason);
        text_format(out, "%s%s", is_new ? "" : ", ", skipped->rule->id);
        reason = skipped->reason;
    }
    if (reason)
        text_end_line(out);
    if (!verdict->forgotten_commands)
        return;
    text_add(out, "more than ");
    text_count(out, ORDER_PENDING_LIMIT);
    text_add(out, " commands, or fewer on very many queues, were never awaited, so the oldest ");
    text_count(out, verdict->forgotten_commands);
    text_add(out, " were forgotten; races with those are not found\n");
}

static void print_counts(struct text *out, const struct verdict *verdict, size_t shown,
                         const char *hint)
{
    const size_t *counts = verdict->counts;
    text_colour(out, counts[SEVERITY_ERROR] ? RED : counts[SEVERITY_WARNING] ? YELLOW : GREEN);
    if (verdict->findings.count)
        text_format(out, "%zu error%s, %zu warning%s, %zu advice", counts[SEVERITY_ERROR],
                    plural(counts[SEVERITY_ERROR]), counts[SEVERITY_WARNING],
                    plural(counts[SEVERITY_WARNING]), counts[SEVERITY_ADVICE]);
    else
        text_add(out, "No findings");
    text_colour(out, PLAIN);
    if (shown < verdict->findings.count)
        text_format(out, "; %zu not shown%s", verdict->findings.count - shown, hint);
    if (verdict->suppressed)
        text_format(out, "; %zu suppressed", verdict->suppressed);
    if (verdict->in_baseline)
        text_format(out, "; %zu in the baseline", verdict->in_baseline);
    text_end_line(out);
}

void findings_write_text(struct text *out, const struct verdict *verdict, struct text_limits limits)
{
    size_t shown = 0, count = verdict->findings.count, advice = verdict->counts[SEVERITY_ADVICE];
    if (limits.advice && advice > limits.advice)
        count -= advice - limits.advice;
    for (size_t lines = 0; shown < count && (!limits.lines || lines < limits.lines); shown++) {
        struct text finding = {.has_colour = out->has_colour};
        print_finding(&finding, verdict->findings.items[shown]);
        for (size_t i = 0; i < finding.size; i++)
            lines += finding.data[i] == '\n';
        text_bytes(out, finding.data, finding.size);
        text_end_line(out);
        text_free(&finding);
    }
    print_skipped(out, verdict);
    print_counts(out, verdict, shown, limits.lines ? "" : " without --verbose");
}

void findings_write_suppressions(struct text *out, const struct verdict *verdict)
{
    text_add(out, "# For `xputrace check --suppressions`: RULE [function=PATTERN] [file=PATTERN] "
                  "[module=PATTERN]\n");
    ARRAY_EACH(finding, verdict->findings) {
        text_format(out, "\n# %s\n", (*finding)->message);
        text_suppression(out, *finding);
    }
}
