#include "cli/commands/command.h"
#include "cli/source.h"

static int run(struct options *options, enum view_format format, struct error *error)
{
    struct source_plan plan = {.command = "summary", .format = format, .stacks = STACKS_OBJECTS};
    return source_show(options, plan, summary_view_new, error);
}

const struct cli_command command_summary = {
    .syntax = {"summary", FOR_PROGRAMS | FOR_VIEWS | FOR_FORMATS | FOR_TABLES, false},
    .summary = "tables of calls, kernels, transfers and memory",
    .usage = SOURCE_USAGE,
    .description = "Counts and times each function, and sums up kernels, transfers and peak "
                   "memory. Times are\n"
                   "the host's, from a call's entry to its return.\n",
    .examples = "  xputrace summary -- ./app\n"
                "  xputrace summary --format csv xputrace.data > calls.csv\n",
    .formats = 1 << FORMAT_TEXT | 1 << FORMAT_JSON | 1 << FORMAT_CSV,
    .run = run,
};
