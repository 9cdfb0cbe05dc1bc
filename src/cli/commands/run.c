#include "cli/commands/command.h"
#include "cli/gather.h"
#include "views/completeness.h"
#include "views/findings/findings.h"

enum { SCREEN_LINES = 40, LONG_FINDING_LINES = 10, ROWS_SHOWN = 3 };

static void suggest(struct text *out, const char *command, const char *folder, const char *what)
{
    const char *quote = strpbrk(folder, " \t$&;|()<>*?[]`\"\\#~") ? "'" : "";
    text_format(out, "  xputrace %s %s", command, quote);
    text_safe(out, folder);
    text_add(out, quote);
    text_spaces(out, strlen("summary") - strlen(command));
    text_colour(out, DIM);
    text_format(out, "  # %s", what);
    text_colour(out, PLAIN);
    text_end_line(out);
}

/* The findings end with advice, the costliest first. */
static void print_costliest_advice(struct text *out, const struct verdict *verdict)
{
    if (!verdict->counts[SEVERITY_ADVICE])
        return;
    const struct finding *finding =
        verdict->findings.items[verdict->findings.count - verdict->counts[SEVERITY_ADVICE]];
    text_format(out, "  costliest advice: %s, ", finding->rule->id);
    text_duration(out, finding->time, " ");
    text_add(out, " of host time");
    if (finding->place->location) {
        text_add(out, " at ");
        text_frame(out, finding->place->location);
    }
    text_end_line(out);
}

static void print_next_steps(struct text *out, const char *folder, const struct verdict *verdict)
{
    text_add(out, "\nThe recording is kept. Next:\n");
    if (verdict->findings.count)
        suggest(out, "check", folder, "all findings");
    else
        suggest(out, "summary", folder, "all tables");
    suggest(out, "report", folder, "a timeline, for a browser");
    suggest(out, "log", folder, "every call");
}

/* The findings come first, and get the lines that the rest leaves. */
static void print_screen(struct source *source, struct view *summary, const struct verdict *verdict)
{
    struct text *rest = summary->options.out;
    summary->finish(summary, source->recording);
    print_costliest_advice(rest, verdict);
    print_next_steps(rest, path_from_working_folder(source->launcher.folder), verdict);
    size_t lines = SCREEN_LINES - LONG_FINDING_LINES;
    for (size_t i = 0; i < rest->size; i++)
        lines -= rest->data[i] == '\n' && lines > 1;
    text_end_line(&source->out);
    findings_write_text(&source->out, verdict, (struct text_limits){.lines = lines});
    text_bytes(&source->out, rest->data, rest->size);
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    if (!options->program) {
        error_set(error, "run needs a program; `xputrace --help` has examples");
        return EXIT_TOOL_FAILED;
    }
    struct checker *checker = checker_from_options(options);
    struct source_plan plan = {.command = "run",
                               .format = format,
                               .stacks = STACKS_COMMANDS,
                               .keeps = true,
                               .checker = checker};
    struct source source;
    int status = EXIT_TOOL_FAILED;
    if (source_open(&source, options, plan, error)) {
        struct text rest = {.has_colour = source.out.has_colour};
        struct view_options view_options = {
            .out = &rest, .row_limit = ROWS_SHOWN, .frames = options->frames};
        struct summary *summary = summary_new(&view_options, SPLIT_NONE);
        struct gathering gathering = {0};
        gather(&gathering, &source, checker, summary);
        if (recording_calls(source.recording))
            print_screen(&source, &summary->view, checker_verdict(checker));
        summary->view.free(&summary->view);
        gathering_free(&gathering);
        text_free(&rest);
        status = source.was_halted ? options->error_status : EXIT_SUCCESS;
    }
    status = source_close(&source, status, error);
    checker_free(checker);
    return status;
}

const struct cli_command command_run = {
    .syntax = {"run", FOR_PROGRAMS | FOR_VIEWS | FOR_FINDINGS, true},
    .summary = "record a program, then show findings and where the time went",
    .usage = "[OPTIONS] [--] PROGRAM [ARGS...]",
    .description =
        "Prints one screen on standard error when the program has ended: findings, the costliest\n"
        "calls, kernels and transfers, and what bounds the run. It keeps the recording for the\n"
        "other commands. The exit status is the program's.\n",
    .examples = "  xputrace ./app input.dat\n"
                "  xputrace run --keep first.data -- python3 train.py\n",
    .run = run,
};
