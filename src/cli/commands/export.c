#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/launch/job.h"
#include "cli/read/source.h"

struct export
{
    struct view *(*make)(const struct view_options *options);
    enum stack_level stacks;
    bool has_findings, is_binary;
};

static const struct export exports[FORMATS] = {
    [FORMAT_PERFETTO] = {perfetto_view_new, .stacks = STACKS_COMMANDS, .has_findings = true,
                         .is_binary = true},
    [FORMAT_CHROME] = {chrome_view_new, .stacks = STACKS_COMMANDS, .has_findings = true},
    [FORMAT_JSONL] = {jsonl_view_new, .stacks = STACKS_OBJECTS},
    [FORMAT_SQLITE] = {sqlite_view_new, .stacks = STACKS_COMMANDS, .has_findings = true,
                       .is_binary = true},
    [FORMAT_FOLDED] = {folded_view_new, .stacks = STACKS_COMMANDS},
    [FORMAT_DOT] = {dot_view_new, .stacks = STACKS_COMMANDS, .has_findings = true},
    [FORMAT_PROGRAMS] = {programs_view_new, .stacks = STACKS_NONE},
};

static bool check_usage(const struct options *options, enum view_format format, struct error *error)
{
    if (!options->format)
        return error_set(error, "export needs --format; `xputrace export --help` lists them");
    if (exports[format].is_binary && !options->output && isatty(STDOUT_FILENO))
        return error_set(error, "--format %s is not for a terminal; give -o FILE", options->format);
    if (format == FORMAT_PROGRAMS && (!options->output || strcmp(options->output, "-") == 0))
        return error_set(error, "--format programs writes a folder; give -o DIR");
    if (options->has_weight && format != FORMAT_FOLDED)
        return error_set(error, "--weight is for --format folded");
    return true;
}

/* The caller frees the path. */
static char *make_folder(const char *pattern, struct error *error)
{
    char *path = job_expand_path(pattern, error);
    struct stat status;
    if (!path || mkdir(path, 0777) == 0 || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return path;
    error_from_errno(error, "cannot make the folder %s", path);
    free(path);
    return NULL;
}

static bool write_export(struct source *source, const char *folder, struct error *error)
{
    const struct export *export = &exports[source->plan.format];
    const char *file = source->output_path;
    bool has_file = file && strcmp(file, "-") != 0;
    struct checker *checker = export->has_findings ? source->plan.checker : NULL;
    struct view *view =
        export->make(&(struct view_options){.out = &source->out,
                                            .format = source->plan.format,
                                            .weighs_device = source->options->weighs_device,
                                            .path = has_file ? file : folder,
                                            .frames = source->options->frames,
                                            .selection = &source->options->selection,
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
    char *folder = NULL;
    if (format == FORMAT_PROGRAMS) {
        if (!(folder = make_folder(options->output, error)))
            return EXIT_TOOL_FAILED;
        options->output = "-"; /* to which nothing is written */
    }
    struct source_plan plan = {.command = "export",
                               .format = format,
                               .stacks = exports[format].stacks,
                               .takes_any_order = format != FORMAT_JSONL,
                               .checker = checker_from_options(options)};
    struct source source;
    int status = EXIT_TOOL_FAILED;
    if (source_open(&source, options, plan, error) && write_export(&source, folder, error))
        status = source.was_halted ? options->error_status : EXIT_SUCCESS;
    status = source_close(&source, status, error);
    checker_free(plan.checker);
    free(folder);
    return status;
}

const struct cli_command command_export = {
    .syntax = {"export", FOR_PROGRAMS | FOR_VIEWS | FOR_FORMATS | FOR_EXPORTS | FOR_FINDINGS,
               false},
    .summary = "the whole recording, for other tools",
    .usage = "--format FORMAT " SOURCE_USAGE,
    .description =
        "  perfetto  a timeline for ui.perfetto.dev: threads, queues, ranges, memory, findings\n"
        "  chrome    the same as Chrome's JSON, which more tools read\n"
        "  jsonl     one JSON object for each call, in order of entry, with every argument\n"
        "  sqlite    tables of calls, device work, ranges, memory and findings\n"
        "  folded    stacks for a flame graph, by the host's time or the device's\n"
        "  dot       the task graph for Graphviz, with its critical path and its races\n"
        "  programs  a folder with each kernel source, and each build's options and log\n",
    .examples = "  xputrace export --format perfetto -o app.pftrace -- ./app\n"
                "  xputrace export --format dot xputrace.data | dot -Tsvg > tasks.svg\n"
                "  xputrace export --format jsonl xputrace.data | jq 'select(.name == "
                "\"clCreateBuffer\").args'\n",
    .formats = (1 << FORMATS) - (1 << FORMAT_PERFETTO),
    .run = run,
};
