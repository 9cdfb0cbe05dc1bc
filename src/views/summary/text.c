/* The summary for a terminal. */
#include "model/names.h"
#include "text/columns.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "views/completeness.h"
#include "views/summary/summary.h"

enum { KERNEL_NAME_LIMIT = 120, COMMAND_LIMIT = 60 };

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

static void name_cell(struct columns *table, const char *name, size_t limit)
{
    text_safe_cut(&table->cell, name, limit);
    columns_end_cell(table);
}

static void print_table(struct text *out, const char *title, const char *detail,
                        struct columns *table, size_t left_out)
{
    text_end_line(out);
    text_colour(out, BOLD);
    text_format(out, "%s%s", title, detail);
    text_colour(out, PLAIN);
    text_end_line(out);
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
            time_cell(&table, figures[i]);
        name_cell(&table, (*row)->function->name, SIZE_MAX);
    }
    print_table(summary->view.options.out, "Calls: ", api, &table, left_out);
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

static void print_kernels(const struct summary *summary)
{
    struct columns table = columns_new("launches,host time,kernel");
    size_t rows = 0;
    for (; rows < summary->kernels.count && has_room(summary, rows); rows++) {
        const struct kernel_row *row = summary->kernels.items[rows];
        count_cell(&table, row->count);
        time_cell(&table, row->host_time);
        name_cell(&table, row->name,
                  summary->view.options.shows_all ? SIZE_MAX : KERNEL_NAME_LIMIT);
    }
    print_table(summary->view.options.out, "Kernels", "", &table, summary->kernels.count - rows);
}

static void print_transfers(const struct summary *summary)
{
    struct columns table = columns_new("count,size,host time,direction");
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const struct transfer_row *row = &summary->transfers[direction];
        if (!row->count)
            continue;
        count_cell(&table, row->count);
        text_size(&table.cell, row->bytes);
        columns_end_cell(&table);
        time_cell(&table, row->host_time);
        name_cell(&table, direction_names[direction], SIZE_MAX);
    }
    print_table(summary->view.options.out, "Transfers", "", &table, 0);
}

static void print_memory(const struct summary *summary)
{
    struct text *out = summary->view.options.out;
    const char *separator = " (";
    text_end_line(out);
    text_colour(out, BOLD);
    text_add(out, "Peak memory: ");
    text_colour(out, PLAIN);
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

void summary_write_text(const struct summary *summary, const struct recording *recording)
{
    uint64_t transfers = 0;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        transfers += summary->transfers[direction].count;
    if (!summary->calls.count)
        return;
    print_heading(summary->view.options.out, recording);
    print_all_calls(summary);
    if (summary->kernels.count)
        print_kernels(summary);
    if (transfers)
        print_transfers(summary);
    if (summary->peak_of_all)
        print_memory(summary);
}
