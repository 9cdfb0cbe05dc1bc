/* A diff for a terminal. */
#include "model/names.h"
#include "text/columns.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "views/completeness.h"
#include "views/diff/diff.h"
#include "views/filter/sieve.h"

enum { ROWS_SHOWN = 15, COMMAND_LIMIT = 60 };

static const char *const side_names[] = {"old", "new"};

static void print_title(struct text *out, const char *title)
{
    text_end_line(out);
    text_colour(out, BOLD);
    text_add(out, title);
    text_colour(out, PLAIN);
    text_end_line(out);
}

/* A run that was cut short looks like one that got cheaper. */
static void print_early_ending(struct text *out, const struct recording *recording)
{
    ARRAY_EACH(process, recording->processes) {
        if (process_ending(*process) > ENDING_CALLED_EXIT) {
            text_add(out, "; ");
            text_ending(out, *process);
            return;
        }
    }
}

static void print_sides(const struct diff *diff, struct text *out)
{
    for (enum side side = 0; side < SIDES; side++) {
        const struct recording *recording = diff->sides[side].recording;
        text_format(out, "%s: ", side_names[side]);
        text_safe(out, diff->sides[side].is_scratch ? "a new run"
                                                    : path_from_working_folder(recording->path));
        if (recording->launches.count) {
            text_add(out, ", of ");
            text_safe_cut(out, recording->launches.items[0]->page.command, COMMAND_LIMIT);
        }
        print_early_ending(out, recording);
        if (recording->filter) {
            text_add(out, "; ");
            text_choice(out, recording);
        }
        text_end_line(out);
    }
}

static void print_totals(const struct diff *diff, struct text *out)
{
    print_title(out, "Totals");
    for (enum metric metric = 0; metric < METRICS && metrics[metric].key; metric++) {
        const struct pair *pair = &diff->totals[metric];
        if (!pair->of[SIDE_OLD] && !pair->of[SIDE_NEW])
            continue;
        bool has_changed = pair_has_changed(pair, metrics[metric].unit);
        text_format(out, "  %-14s ", metrics[metric].name);
        if (has_changed)
            text_colour(out, pair->of[SIDE_NEW] > pair->of[SIDE_OLD] ? RED : GREEN);
        text_pair(out, pair, metrics[metric].unit);
        if (has_changed)
            text_colour(out, PLAIN);
        text_end_line(out);
    }
}

static void pair_cell(struct columns *table, const struct pair *pair, enum unit unit)
{
    if (!pair->of[SIDE_OLD] && !pair->of[SIDE_NEW]) {
        columns_skip_cell(table);
        return;
    }
    text_pair(&table->cell, pair, unit);
    columns_end_cell(table);
}

static void print_table(const struct diff *diff, enum diff_table which,
                        const struct view_options *options)
{
    static const char *const titles[] = {"Calls", "Kernels", "Transfers"};
    static const char *const headings[] = {"count,errors,host time,function",
                                           "launches,,device time,kernel",
                                           "count,size,device time,direction"};
    size_t count = 0;
    ARRAY_EACH(row, diff->tables[which])
        count += options->shows_all || diff_row_has_changed(*row);
    if (!count)
        return;
    struct columns table = columns_new(headings[which]);
    size_t room = options->shows_all ? count : ROWS_SHOWN;
    ARRAY_EACH(each, diff->tables[which]) {
        const struct diff_row *row = *each;
        if (!room || !(options->shows_all || diff_row_has_changed(row)))
            continue;
        room--;
        count--;
        pair_cell(&table, &row->figures[FIGURE_COUNT], UNIT_COUNT);
        pair_cell(&table, &row->figures[FIGURE_AMOUNT], row->api ? UNIT_COUNT : UNIT_BYTES);
        pair_cell(&table, &row->figures[FIGURE_TIME], UNIT_TIME);
        text_safe(&table.cell, options->shows_all ? row->name : row->shortened);
        columns_end_cell(&table);
    }
    print_title(options->out, titles[which]);
    columns_print(&table, options->out);
    if (count)
        text_format(options->out, "  and %zu more, with --verbose\n", count);
}

/* With a caller, which tells apart the findings of one line. Either may be NULL. */
static void print_location(struct text *out, const struct frame *location,
                           const struct frame *caller)
{
    if (!location)
        return;
    text_add(out, "        at ");
    text_frame(out, location);
    if (caller) {
        text_add(out, ", called from ");
        text_frame(out, caller);
    }
    text_end_line(out);
}

static void print_findings(const struct diff *diff, struct text *out)
{
    if (diff->findings.count)
        print_title(out, "Findings");
    ARRAY_EACH(change, diff->findings) {
        const struct finding *finding = change->finding;
        uint64_t old = change->count.of[SIDE_OLD], new = change->count.of[SIDE_NEW];
        text_colour(out, new > old ? RED : GREEN);
        text_add(out, !old ? "  new   " : !new ? "  gone  " : new > old ? "  more  " : "  fewer ");
        text_colour(out, PLAIN);
        text_format(out, "%s[%s]: %s", severity_names[finding->severity], finding->rule->id,
                    finding->message);
        if (old && new) {
            text_add(out, "; seen ");
            text_pair(out, &change->count, UNIT_COUNT);
        }
        text_end_line(out);
        const struct frame *location = finding->place->location;
        print_location(out, location, place_caller_of(finding->place, location));
    }
}

/* Two calls may read the same because a long string, such as a kernel's source, was cut short. */
static void print_excerpt(struct text *out, const char *own, const char *other)
{
    enum { BEFORE = 30, WIDTH = 100 };
    size_t same = 0;
    while (own[same] && own[same] == other[same])
        same++;
    if (own[same] == other[same])
        return;
    size_t start = same > BEFORE ? same - BEFORE : 0, length = strnlen(own + start, WIDTH);
    text_add(out, "        has ...");
    text_safe_bytes(out, own + start, length);
    text_add(out, own[start + length] ? "...\n" : "\n");
}

static void print_parting(const struct parting *parting, struct text *out)
{
    text_end_line(out);
    text_colour(out, BOLD);
    text_add(out, parting->is_found ? "The runs part after " : "The runs do not part: ");
    text_count(out, parting->equal_calls);
    text_format(out, " equal call%s", plural(parting->equal_calls));
    if (parting->is_found && (parting->rank.process > 1 || parting->rank.thread > 1))
        text_format(out, " of thread %u of process %u", parting->rank.thread,
                    parting->rank.process);
    if (parting->parameter)
        text_format(out, ", at `%s`", parting->parameter);
    text_colour(out, PLAIN);
    text_end_line(out);
    for (enum side side = 0; parting->is_found && side < SIDES; side++) {
        const struct parted_call *call = &parting->calls[side];
        text_format(out, "  %s   %s\n", side_names[side],
                    call->text ? call->text : "no more calls");
        const struct parted_call *other = &parting->calls[!side];
        if (call->text && other->text && strcmp(call->text, other->text) == 0)
            print_excerpt(out, call->whole_text, other->whole_text);
        print_location(out, call->location, NULL);
    }
}

void diff_write_text(const struct diff *diff, const struct view_options *options)
{
    struct text *out = options->out;
    print_sides(diff, out);
    print_totals(diff, out);
    for (enum diff_table table = 0; table < DIFF_TABLES; table++)
        print_table(diff, table, options);
    print_findings(diff, out);
    print_parting(diff->parting, out);
    ARRAY_EACH(failure, diff->failures) {
        text_add(out, failure == diff->failures.items ? "\n" : "");
        text_colour(out, RED);
        text_add(out, "failed: ");
        text_colour(out, PLAIN);
        text_safe(out, *failure);
        text_end_line(out);
    }
}
