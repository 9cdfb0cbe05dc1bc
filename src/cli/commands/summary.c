#include "views/summary/summary.h"
#include "cli/commands/command.h"
#include "cli/read/gather.h"

static int run(struct options *options, enum view_format format, struct error *error)
{
    struct source_plan plan = {.command = "summary", .format = format, .stacks = STACKS_COMMANDS};
    struct source source;
    if (!source_open(&source, options, plan, error))
        return source_close(&source, EXIT_TOOL_FAILED, error);
    struct view_options view_options = {.out = &source.out,
                                        .format = format,
                                        .shows_all = options->shows_all,
                                        .frames = options->frames};
    struct summary *summary = summary_new(&view_options, options->split);
    struct gathering gathering = {0};
    gather(&gathering, &source, NULL, summary);
    summary->view.finish(&summary->view, source.recording);
    summary->view.free(&summary->view);
    gathering_free(&gathering);
    return source_close(&source, EXIT_SUCCESS, error);
}

const struct cli_command command_summary = {
    .syntax = {"summary", FOR_PROGRAMS | FOR_VIEWS | FOR_FORMATS | FOR_TABLES | FOR_SUMMARY, false},
    .summary = "tables of calls, kernels, transfers and memory, and what bounds the run",
    .usage = SOURCE_USAGE,
    .description =
        "Counts and times each function. Sums up the device's time by kernel, direction and "
        "source\n"
        "line, and says what bounds the run. A recording has source lines if it was made with\n"
        "--stacks=commands.\n",
    .examples = "  xputrace summary -- ./app\n"
                "  xputrace summary --by shape xputrace.data\n"
                "  xputrace summary --format csv xputrace.data > calls.csv\n",
    .formats = 1 << FORMAT_TEXT | 1 << FORMAT_JSON | 1 << FORMAT_CSV,
    .run = run,
};
