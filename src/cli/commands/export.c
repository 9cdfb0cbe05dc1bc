#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/source.h"

struct export
{
    struct view *(*make)(const struct view_options *options);
    enum stack_level stacks;
    bool has_findings, is_binary;
};

static const struct export exports[FORMATS] = {
    [FORMAT_PERFETTO] = {perfetto_view_new, STACKS_COMMANDS, .has_findings = true,
                         .is_binary = true},
    [FORMAT_CHROME] = {chrome_view_new, STACKS_COMMANDS, .has_findings = true},
    [FORMAT_JSONL] = {jsonl_view_new, STACKS_OBJECTS},
};

static bool check_usage(const struct options *options, enum view_format format, struct error *error)
{
    if (!options->format)
        return error_set(error, "export needs --format; `xputrace export --help` lists them");
    if (exports[format].is_binary && !options->output && isatty(STDOUT_FILENO))
        return error_set(error, "--format %s is not for a terminal; give -o FILE", options->format);
    return true;
}

static bool write_export(struct source *source, const struct export *export, struct error *error)
{
    struct checker *checker = export->has_findings ? source->plan.checker : NULL;
    struct view *view = export->make(&(struct view_options){.out = &source->out,
                                                            .format = source->plan.format,
                                                            .frames = source->options->frames,
                                                            .checker = checker});
    struct observer *observers[] = {&view->observer, checker_observer(source->plan.checker)};
    if (!view->failure.message[0])
        source_replay(source, observers, checker || source->options->halt ? 2 : 1);
    if (view->finish)
        view->finish(view, source->recording);
    bool is_written = !view->failure.message[0] || error_set(error, "%s", view->failure.message);
    view->free(view);
    return is_written;
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    if (!check_usage(options, format, error))
        return EXIT_TOOL_FAILED;
    struct source_plan plan = {.command = "export",
                               .format = format,
                               .stacks = exports[format].stacks,
                               .checker = checker_from_options(options)};
    struct source source;
    int status = EXIT_TOOL_FAILED;
    if (source_open(&source, options, plan, error) &&
        write_export(&source, &exports[format], error))
        status = source.was_halted ? options->error_status : EXIT_SUCCESS;
    status = source_close(&source, status, error);
    checker_free(plan.checker);
    return status;
}

const struct cli_command command_export = {
    .syntax = {"export", FOR_PROGRAMS | FOR_VIEWS | FOR_FORMATS | FOR_FINDINGS, false},
    .summary = "the whole recording, for other tools",
    .usage = "--format FORMAT " SOURCE_USAGE,
    .description =
        "  perfetto  a timeline for ui.perfetto.dev: threads, queues, ranges, memory, findings\n"
        "  chrome    the same as Chrome's JSON, which more tools read\n"
        "  jsonl     one JSON object for each call, in order of entry, with every argument\n",
    .examples = "  xputrace export --format perfetto -o app.pftrace -- ./app\n"
                "  xputrace export --format jsonl xputrace.data | jq 'select(.name == "
                "\"clCreateBuffer\").args'\n",
    .formats = 1 << FORMAT_PERFETTO | 1 << FORMAT_CHROME | 1 << FORMAT_JSONL,
    .run = run,
};
