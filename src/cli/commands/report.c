#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/read/source.h"
#include "text/escape.h"
#include "views/report/report.h"

static bool write_report(struct source *source, struct options *options, struct error *error)
{
    struct html_report *report =
        html_report_new(&(struct view_options){.out = &source->out,
                                               .frames = options->frames,
                                               .selection = &options->selection,
                                               .checker = source->plan.checker});
    source_replay(source, html_report_first_observers(report), REPORT_FIRST_OBSERVERS);
    struct recording *first = source->recording, *second = source_open_again(source, error);
    struct observer *observer = html_report_second_observer(report, first);
    options->halt = HALT_NEVER;
    if ((source->recording = second))
        source_replay(source, &observer, 1);
    html_report_finish(report, second);
    source->recording = first;
    recording_close(second);
    return second;
}

static void tell_where(const char *path)
{
    struct text out = text_to_file(STDERR_FILENO);
    text_add(&out, "xputrace: wrote ");
    text_safe(&out, path);
    text_end_line(&out);
    text_free(&out);
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    const char *chosen = options->output;
    options->output = chosen ? chosen : "xputrace.html";
    struct source_plan plan = {.command = "report",
                               .format = format,
                               .stacks = STACKS_COMMANDS,
                               .takes_any_order = true,
                               .checker = checker_from_options(options)};
    struct source source;
    int status = EXIT_TOOL_FAILED;
    if (source_open(&source, options, plan, error) && write_report(&source, options, error))
        status = source.was_halted ? options->error_status : EXIT_SUCCESS;
    status = source_close(&source, status, error);
    if (!chosen && !error->message[0])
        tell_where(options->output);
    checker_free(plan.checker);
    return status;
}

const struct cli_command command_report = {
    .syntax = {"report", FOR_PROGRAMS | FOR_VIEWS | FOR_FINDINGS, false},
    .summary = "one HTML page: verdict, timeline, findings and tables",
    .usage = SOURCE_USAGE,
    .description = "Writes xputrace.html, unless -o names another file. The page needs no network "
                   "and no other\n"
                   "file, and holds the lines of your source that it shows.\n",
    .examples = "  xputrace report -- ./app\n"
                "  xputrace report -o before.html xputrace.data\n",
    .run = run,
};
