/* Findings as a compiler would show them. */
#include <ctype.h>

#include "format/recording.h"
#include "views/findings/findings.h"
#include "views/findings/groups.h"

enum {
    CALLER_LIMIT = 4,
    OTHER_CALLER_LIMIT = 8,
    LOG_LINE_LIMIT = 30,
    SOURCE_COLUMNS = 120,
    ROLE_WIDTH = 14,
};

static const enum colour colours[] = {RED, YELLOW, BLUE};

/* What --stacks would have given the finding a place; NULL if it lacks no stack. */
static const char *wanted_stacks(const struct finding *finding)
{
    /* Of an imported trace, the message already says which call it was. */
    if (finding->process->recording->imported_into || finding->place->has_stack ||
        finding->place->location)
        return NULL;
    return finding->function->meaning->verbs & ~(VERB_BIT(PROBES) | VERB_BIT(POLLS)) ? "commands"
                                                                                     : "all";
}

char *finding_message(const struct finding *finding)
{
    const char *stacks = wanted_stacks(finding);
    return stacks ? memory_format("%s (no stack was taken; --stacks=%s takes one)",
                                  finding->message, stacks)
                  : memory_string(finding->message);
}

/* `said` holds the hints that were given, so that none is given twice. */
static bool is_news(struct map *said, const char *hint)
{
    return hint && map_add_string(said, hint);
}

static void print_source(struct text *out, const struct place *place)
{
    if (!place->location || !place->source)
        return;
    text_colour(out, DIM);
    text_format(out, "%5u | ", place->location->line);
    text_colour(out, PLAIN);
    text_safe_cut(out, place->source, SOURCE_COLUMNS);
    text_end_line(out);
}

size_t lines_in(const struct text *text)
{
    size_t lines = 0;
    for (size_t i = 0; i < text->size; i++)
        lines += text->data[i] == '\n';
    return lines;
}

static void print_label(struct text *out, const char *role, const char *word)
{
    size_t length = strlen(role) + strlen(word);
    text_format(out, "  %s%s", role, word);
    text_spaces(out, length < ROLE_WIDTH ? ROLE_WIDTH - length : 1);
}

static void print_place(struct text *out, const struct finding *finding, struct map *said)
{
    const struct place *place = finding->place;
    text_colour(out, BLUE);
    text_add(out, "  --> ");
    text_colour(out, PLAIN);
    if (place->location)
        text_frame(out, place->location);
    else
        text_format(out, "a call of %s", finding->function->name);
    if (is_news(said, wanted_stacks(finding)))
        text_format(out, " (no stack was taken; record again with --stacks=%s)",
                    wanted_stacks(finding));
    if (place->location && !place->location->line && is_news(said, place->why_no_line))
        text_format(out, " (%s)", place->why_no_line);
    text_end_line(out);
    print_source(out, place);
    const struct frame *frame = place->location;
    for (size_t i = 0; i < CALLER_LIMIT && (frame = place_caller_of(place, frame)); i++) {
        print_label(out, "called", " from");
        text_frame(out, frame);
        text_end_line(out);
    }
}

/* The innermost caller of `own` that is not that of `other`; NULL if they have the same. */
static const struct frame *parting_caller(const struct place *own, const struct place *other)
{
    const struct frame *a = own->location, *b = other->location;
    while (a && b && frame_line_hash(a) == frame_line_hash(b)) {
        a = place_caller_of(own, a);
        b = place_caller_of(other, b);
    }
    return a;
}

/* The caller that tells a member from all the others; NULL if no frame with a name does. */
static const struct frame *own_caller(const struct finding_group *group, const struct place *own)
{
    const struct frame *outermost = NULL;
    ARRAY_EACH(other, group->members) {
        const struct frame *caller = parting_caller(own, (*other)->place);
        if (caller && (!outermost || caller > outermost))
            outermost = caller;
    }
    return outermost;
}

static void print_other_caller(struct text *out, const struct frame *caller,
                               const struct finding *finding, const struct finding *first)
{
    print_label(out, "also", " from");
    text_frame(out, caller);
    if (finding->severity != SEVERITY_ADVICE && strcmp(finding->message, first->message) != 0)
        text_format(out, ": %s", finding->message);
    text_end_line(out);
}

/* Each member but the first is either named or counted. */
static void print_other_callers(struct text *out, const struct finding_group *group)
{
    size_t untold = group->members.count - 1;
    for (size_t i = 1; i < group->members.count && i <= OTHER_CALLER_LIMIT; i++) {
        const struct finding *member = group->members.items[i];
        const struct frame *caller = own_caller(group, member->place);
        if (caller) {
            print_other_caller(out, caller, member, group_first(group));
            untold--;
        }
    }
    if (untold) {
        print_label(out, "also", " from");
        text_format(out, "%zu more, with `check --verbose`\n", untold);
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

static void text_repeats(struct text *out, const struct finding_group *group, bool is_advice)
{
    text_add(out, is_advice ? "cost " : "seen ");
    text_count(out, group->count);
    text_format(out, " %s%s", is_advice ? "call" : "time", plural(group->count));
    if (group->bytes) {
        text_add(out, ", ");
        text_size(out, group->bytes);
    }
    /* A call that is judged before it has returned has no time yet. */
    if (is_advice && group->time) {
        text_add(out, ", ");
        text_duration(out, group->time, " ");
    }
}

static void print_tally(struct text *out, const struct finding_group *group, struct map *said)
{
    const char *rule = group_first(group)->rule->id;
    bool is_advice = group_first(group)->severity == SEVERITY_ADVICE;
    bool counts = is_advice || group->count > 1, explains = is_news(said, rule);
    if (!counts && !explains)
        return;
    text_colour(out, DIM);
    text_add(out, "  ");
    if (counts)
        text_repeats(out, group, is_advice);
    if (explains)
        text_format(out, "%s`xputrace rules %s` explains", counts ? "; " : "", rule);
    text_colour(out, PLAIN);
    text_end_line(out);
}

static void text_headline(struct text *out, const struct finding *finding)
{
    text_colour(out, colours[finding->severity]);
    text_format(out, "%s[%s]", severity_names[finding->severity], finding->rule->id);
    text_colour(out, PLAIN);
    text_colour(out, BOLD);
    text_format(out, ": %s", finding->message);
    text_colour(out, PLAIN);
}

static void print_group(struct text *out, const struct finding_group *group, struct map *said)
{
    const struct finding *finding = group_first(group);
    text_headline(out, finding);
    text_end_line(out);
    print_place(out, finding, said);
    print_other_callers(out, group);
    ARRAY_EACH(related, finding->related)
        print_related(out, related);
    if (group->ranks.count) {
        text_add(out, "  on ");
        text_ranks(out, &group->ranks);
        text_end_line(out);
    }
    if (finding->log)
        print_log(out, finding->log);
    if (finding->help)
        text_format(out, "  help: %s\n", finding->help);
    print_tally(out, group, said);
    text_end_line(out);
}

static void print_briefly(struct text *out, const struct finding *finding)
{
    text_headline(out, finding);
    if (finding->place->location) {
        text_add(out, "  at ");
        text_frame(out, finding->place->location);
    }
    text_end_line(out);
}

/* Whole groups, while each later fault can still have a line. Returns how many findings it has
 * shown; a brief line shows one. */
static size_t print_groups(struct text *out, const struct finding_group *groups, size_t count,
                           size_t room)
{
    struct map said = {0};
    size_t shown = 0, lines = 0, faults = 0, findings = 0;
    while (faults < count && group_first(&groups[faults])->severity != SEVERITY_ADVICE)
        faults++;
    for (; shown < count; shown++) {
        struct text block = {.has_colour = out->has_colour};
        print_group(&block, &groups[shown], &said);
        size_t after = lines + lines_in(&block);
        bool fits = !shown || after + (shown < faults ? faults - shown - 1 : 0) <= room;
        if (fits)
            text_bytes(out, block.data, block.size);
        text_free(&block);
        if (!fits)
            break;
        lines = after;
        findings += groups[shown].members.count;
    }
    for (; shown < count && lines < room; lines++, findings++)
        print_briefly(out, group_first(&groups[shown++]));
    map_clear(&said, NULL);
    return findings;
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

/* Advice comes last, and the cheapest last of that. */
static size_t count_wanted(const group_list *groups, struct text_limits limits)
{
    size_t count = 0, advice = 0;
    for (; count < groups->count; count++) {
        const struct finding_group *group = &groups->items[count];
        if (group_first(group)->severity == SEVERITY_ADVICE &&
            (group->time < limits.least_cost || (limits.advice && ++advice > limits.advice)))
            break;
    }
    return count;
}

void findings_write_text(struct text *out, const struct verdict *verdict, struct text_limits limits)
{
    group_list groups = groups_of(verdict, !limits.is_verbose);
    size_t shown = print_groups(out, groups.items, count_wanted(&groups, limits),
                                limits.lines ? limits.lines : SIZE_MAX);
    groups_free(&groups);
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
