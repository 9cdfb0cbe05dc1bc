#include "views/diff/diff.h"

#include <fnmatch.h>

#include "base/hash.h"
#include "format/recording.h"
#include "text/numbers.h"
#include "text/short_names.h"
#include "views/summary/bottleneck.h"

/* Two runs of one program differ by as much. */
enum { NOISE_NANOSECONDS = 1000 * 1000, NOISE_PERCENT = 10 };

static uint64_t distance(const struct pair *pair)
{
    uint64_t old = pair->of[SIDE_OLD], new = pair->of[SIDE_NEW];
    return old > new ? old - new : new - old;
}

static bool is_known(const struct pair *pair)
{
    return !pair->is_unknown[SIDE_OLD] && !pair->is_unknown[SIDE_NEW];
}

bool pair_has_changed(const struct pair *pair, enum unit unit)
{
    return unit != UNIT_TIME ? distance(pair)
                             : is_known(pair) && distance(pair) > NOISE_NANOSECONDS &&
                                   distance(pair) > pair->of[SIDE_OLD] / 100 * NOISE_PERCENT;
}

bool diff_row_has_changed(const struct diff_row *row)
{
    return distance(&row->figures[FIGURE_COUNT]) || distance(&row->figures[FIGURE_AMOUNT]) ||
           pair_has_changed(&row->figures[FIGURE_TIME], UNIT_TIME);
}

static void text_amount(struct text *out, const struct pair *pair, enum side side, enum unit unit)
{
    if (pair->is_unknown[side])
        text_add(out, "not measured");
    else if (unit == UNIT_TIME)
        text_duration(out, pair->of[side], " ");
    else
        (unit == UNIT_BYTES ? text_size : text_count)(out, pair->of[side]);
}

void text_pair(struct text *out, const struct pair *pair, enum unit unit)
{
    text_amount(out, pair, SIDE_OLD, unit);
    if (!distance(pair) && pair->is_unknown[SIDE_OLD] == pair->is_unknown[SIDE_NEW])
        return;
    text_add(out, " -> ");
    text_amount(out, pair, SIDE_NEW, unit);
    if (!is_known(pair) || !pair->of[SIDE_OLD])
        return;
    text_add(out, pair->of[SIDE_NEW] > pair->of[SIDE_OLD] ? " (+" : " (-");
    text_percent(out, distance(pair), pair->of[SIDE_OLD]);
    text_char(out, ')');
}

static void set_row(struct diff *diff, struct map *rows, enum diff_table table, enum side side,
                    const struct diff_row *own)
{
    char *key = memory_format("%d %s %s", table, own->api ? own->api : "", own->name);
    struct diff_row **row = (struct diff_row **)map_slot_string(rows, key);
    free(key);
    if (!*row) {
        ARRAY_PUSH(diff->tables[table], *row = NEW(struct diff_row));
        **row = (struct diff_row){.api = own->api, .name = own->name};
    }
    for (enum row_figure figure = 0; figure < ROW_FIGURES; figure++) {
        (*row)->figures[figure].of[side] = own->figures[figure].of[0];
        (*row)->figures[figure].is_unknown[side] = own->figures[figure].is_unknown[0];
    }
}

static struct diff_row row_of_work(const struct work_row *work)
{
    const struct work_figures *figures = &work->figures;
    return (struct diff_row){.name = work->name->whole,
                             .figures = {{.of = {figures->count}},
                                         {.of = {figures->bytes}},
                                         {.of = {figures->device_time}, {!figures->timed}}}};
}

static void add_rows(struct diff *diff, struct map *rows, enum side side)
{
    const struct summary *summary = diff->sides[side].summary;
    ARRAY_EACH(each, summary->calls) {
        const struct call_row *call = *each;
        struct diff_row row = {.api = call->function->schema->api,
                               .name = call->function->name,
                               .figures = {{.of = {call->count}},
                                           {.of = {call->errors}},
                                           {.of = {call->times.total}}}};
        set_row(diff, rows, TABLE_OF_CALLS, side, &row);
    }
    ARRAY_EACH(work, summary->work.kernels)
        set_row(diff, rows, TABLE_OF_KERNELS, side, (struct diff_row[]){row_of_work(*work)});
    ARRAY_EACH(work, summary->work.transfers)
        set_row(diff, rows, TABLE_OF_TRANSFERS, side, (struct diff_row[]){row_of_work(*work)});
}

/* Counts before times, which are noisy. */
static int compare_rows(const void *first, const void *second)
{
    const struct diff_row *a = *(struct diff_row *const *)first,
                          *b = *(struct diff_row *const *)second;
    for (enum row_figure figure = 0; figure < ROW_FIGURES; figure++)
        if (distance(&a->figures[figure]) != distance(&b->figures[figure]))
            return COMPARE(distance(&b->figures[figure]), distance(&a->figures[figure]));
    return strcmp(a->name, b->name);
}

static void settle_table(struct diff *diff, enum diff_table table)
{
    size_t count = diff->tables[table].count;
    struct diff_row **rows = diff->tables[table].items;
    const char **names = memory_zeroed(count + 1, sizeof *names);
    char **shortened = memory_zeroed(count + 1, sizeof *shortened);
    for (size_t i = 0; i < count; i++)
        names[i] = rows[i]->name;
    short_names(names, count, shortened);
    for (size_t i = 0; i < count; i++)
        rows[i]->shortened = shortened[i];
    free(names);
    free(shortened);
    ARRAY_SORT(diff->tables[table], compare_rows);
}

/* Returns how many rows there are to sum. A side of which no row was measured is unknown. */
static size_t sum_rows(const struct diff *diff, const struct metric_row *metric,
                       const char *pattern, struct pair *sum)
{
    size_t count = 0;
    *sum = (struct pair){0};
    ARRAY_EACH(row, diff->tables[metric->table]) {
        if (pattern && fnmatch(pattern, (*row)->name, 0) && fnmatch(pattern, (*row)->shortened, 0))
            continue;
        for (enum side side = 0; side < SIDES; side++) {
            sum->of[side] += (*row)->figures[metric->figure].of[side];
            sum->is_unknown[side] |= (*row)->figures[metric->figure].is_unknown[side];
        }
        count++;
    }
    for (enum side side = 0; side < SIDES; side++)
        sum->is_unknown[side] &= !sum->of[side];
    return count;
}

static void set_totals(struct diff *diff, enum side side)
{
    const struct summary *summary = diff->sides[side].summary;
    struct pair *wall = &diff->totals[METRIC_WALL_TIME];
    ARRAY_EACH(launch, diff->sides[side].recording->launches) {
        const struct launch_page *page = &(*launch)->page;
        if (page->state == LAUNCH_ENDED &&
            page->end.nanoseconds - page->start.nanoseconds > wall->of[side])
            wall->of[side] = page->end.nanoseconds - page->start.nanoseconds;
    }
    wall->is_unknown[side] = !wall->of[side];
    diff->totals[METRIC_PEAK_MEMORY].of[side] = summary->peak_of_all;
    struct pair *steady = &diff->totals[METRIC_STEADY_TIME];
    steady->is_unknown[side] = diff->sides[side].recording->filter; /* it needs every call */
    steady->of[side] = steady->is_unknown[side] ? 0 : budget_steady_time(&summary->budget);
    diff->totals[METRIC_WAIT_TIME].of[side] = summary->wait_time;
}

static uint32_t stack_level_of(const struct diff_side *side)
{
    return side->recording->launches.count ? side->recording->launches.items[0]->page.stack_level
                                           : 0;
}

/* A fingerprint is made from the stack, so it serves only where both runs took the same ones. */
static uint64_t identity_of(const struct diff *diff, const struct finding *finding)
{
    if (stack_level_of(&diff->sides[SIDE_OLD]) == stack_level_of(&diff->sides[SIDE_NEW]))
        return finding->fingerprint;
    const char *name = finding->function->name;
    return hash_bytes((uintptr_t)finding->rule, name, strlen(name));
}

typedef ARRAY(const struct finding *) unmatched_list;

/* Each old finding answers for one new one; by choice, for one whose source line reads the same. */
static const struct finding *take_match(const struct diff *diff, unmatched_list *old,
                                        const struct finding *finding, bool needs_same_source)
{
    uint64_t identity = identity_of(diff, finding);
    ARRAY_EACH(each, *old) {
        const struct finding *match = *each;
        if (!match || identity_of(diff, match) != identity ||
            (needs_same_source && baseline_source_hash(match) != baseline_source_hash(finding)))
            continue;
        *each = NULL;
        return match;
    }
    return NULL;
}

static void add_change(struct diff *diff, const struct finding *old, const struct finding *new)
{
    struct pair count = {.of = {old ? old->count : 0, new ? new->count : 0}};
    if (distance(&count))
        ARRAY_PUSH(diff->findings, (struct finding_change){new ? new : old, count});
    if (!old && new) {
        diff->totals[METRIC_NEW_FINDINGS].of[SIDE_NEW]++;
        diff->totals[METRIC_NEW_ERRORS].of[SIDE_NEW] += new->severity == SEVERITY_ERROR;
    }
}

static bool was_skipped(const struct verdict *verdict, const struct rule *rule)
{
    ARRAY_EACH(skipped, verdict->skipped)
        if (skipped->rule == rule)
            return true;
    return false;
}

static void compare_findings(struct diff *diff)
{
    const finding_list *new = &diff->sides[SIDE_NEW].verdict->findings;
    unmatched_list old = {0}, matches = {0};
    ARRAY_EACH(finding, diff->sides[SIDE_OLD].verdict->findings)
        ARRAY_PUSH(old, *finding);
    ARRAY_EACH(finding, *new)
        ARRAY_PUSH(matches, take_match(diff, &old, *finding, true));
    for (size_t i = 0; i < matches.count; i++)
        if (!matches.items[i] && !(matches.items[i] = take_match(diff, &old, new->items[i], false)))
            add_change(diff, NULL, new->items[i]);
    for (size_t i = 0; i < matches.count; i++)
        if (matches.items[i])
            add_change(diff, matches.items[i], new->items[i]);
    /* A leak is not gone because the new run was killed before leaks could be looked for. */
    ARRAY_EACH(finding, old)
        if (*finding && !was_skipped(diff->sides[SIDE_NEW].verdict, (*finding)->rule))
            add_change(diff, *finding, NULL);
    ARRAY_FREE(old);
    ARRAY_FREE(matches);
}

void diff_compare(struct diff *diff)
{
    struct map rows = {0};
    for (enum side side = 0; side < SIDES; side++) {
        add_rows(diff, &rows, side);
        set_totals(diff, side);
    }
    map_clear(&rows, NULL);
    for (enum diff_table table = 0; table < DIFF_TABLES; table++)
        settle_table(diff, table);
    for (enum metric metric = 0; metric < METRICS; metric++)
        if (metrics[metric].table != DIFF_TABLES)
            sum_rows(diff, &metrics[metric], NULL, &diff->totals[metric]);
    compare_findings(diff);
    diff->totals[METRIC_PARTING].of[SIDE_NEW] = diff->parting->is_found;
}

bool diff_judge(struct diff *diff, const threshold_list *thresholds, struct error *error)
{
    ARRAY_EACH(threshold, *thresholds) {
        const struct metric_row *metric = &metrics[threshold->metric];
        struct pair pair = diff->totals[threshold->metric];
        if (threshold->pattern && !sum_rows(diff, metric, threshold->pattern, &pair))
            return error_set(error, "--fail-if %.200s: neither run has a row of that name",
                             threshold->text);
        if (!is_known(&pair))
            return error_set(error, "--fail-if %.200s: it was not measured in the %s run",
                             threshold->text, pair.is_unknown[SIDE_OLD] ? "old" : "new");
        double allowed = threshold->is_percent ? threshold->growth * (double)pair.of[SIDE_OLD] / 100
                                               : threshold->growth;
        if (pair.of[SIDE_NEW] <= pair.of[SIDE_OLD] || (double)distance(&pair) <= allowed)
            continue;
        struct text failure = {0};
        text_add(&failure, threshold->text);
        if (threshold->metric != METRIC_PARTING) {
            text_add(&failure, ": ");
            text_pair(&failure, &pair, metric->unit);
        }
        ARRAY_PUSH(diff->failures, text_take(&failure));
    }
    return true;
}

void diff_free(struct diff *diff)
{
    for (enum diff_table table = 0; table < DIFF_TABLES; table++) {
        ARRAY_EACH(row, diff->tables[table]) {
            free((*row)->shortened);
            free(*row);
        }
        ARRAY_FREE(diff->tables[table]);
    }
    ARRAY_EACH(failure, diff->failures)
        free(*failure);
    ARRAY_FREE(diff->failures);
    ARRAY_FREE(diff->findings);
}
