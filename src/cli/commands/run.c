#include "cli/commands/command.h"
#include "cli/source.h"
#include "views/completeness.h"
#include "views/findings/findings.h"

enum { FINDING_LINES = 7, ROWS_SHOWN = 3 };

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

static void print_screen(struct source *source, struct view *summary, const struct verdict *verdict)
{
    struct text *out = &source->out;
    const char *folder = path_from_working_folder(source->launcher.folder);
    text_end_line(out);
    findings_write_text(out, verdict, (struct text_limits){.lines = FINDING_LINES});
    summary->finish(summary, source->recording);
    text_add(out, "\nThe recording is kept. Next:\n");
    if (verdict->findings.count)
        suggest(out, "check", folder, "all findings");
    else
        suggest(out, "summary", folder, "all tables");
    suggest(out, "log", folder, "every call");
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
        struct view *summary =
            summary_view_new(&(struct view_options){.out = &source.out, .row_limit = ROWS_SHOWN});
        source_replay(&source, (struct observer *[]){checker_observer(checker), &summary->observer},
                      2);
        if (recording_calls(source.recording))
            print_screen(&source, summary, checker_verdict(checker));
        summary->free(summary);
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
        "Prints one screen on standard error when the program has ended, and keeps the recording\n"
        "for the other commands. The exit status is the program's.\n",
    .examples = "  xputrace ./app input.dat\n"
                "  xputrace run --keep first.data -- python3 train.py\n",
    .run = run,
};
