#include "cli/commands/command.h"
#include "cli/read/gather.h"
#include "views/completeness.h"
#include "views/findings/findings.h"
#include "views/findings/groups.h"
#include "views/summary/bottleneck.h"

enum { SCREEN_LINES = 40, ROWS_SHOWN = 3, ADVICE_SHOWN = 3 };
/* A blank one above the findings, and below them the rules that were skipped and the counts. */
enum { FRAMING_LINES = 4 };
/* Advice is left to `check` if the steady state takes this many times what it cost. */
enum { NEGLIGIBLE = 1000 };

static void text_for_shell(struct text *out, const char *word)
{
    const char *quote = strpbrk(word, " \t$&;|()<>*?[]{}!`'\"\\#~") ? "'" : "";
    text_add(out, quote);
    for (const char *end; (end = strchr(word, '\'')); word = end + 1) {
        text_safe_bytes(out, word, end - word);
        text_add(out, "'\\''");
    }
    text_safe(out, word);
    text_add(out, quote);
}

static void suggest(struct text *out, const char *command, const char *folder, const char *what)
{
    text_format(out, "  xputrace %s ", command);
    text_for_shell(out, folder);
    text_spaces(out, strlen("summary") - strlen(command));
    text_colour(out, DIM);
    text_format(out, "  # %s", what);
    text_colour(out, PLAIN);
    text_end_line(out);
}

static void print_cost(struct text *out, const struct finding_group *advice)
{
    const struct finding *finding = group_first(advice);
    text_format(out, "  costliest advice: %s, ", finding->rule->id);
    text_duration(out, advice->time, " ");
    text_add(out, " of host time");
    if (finding->place->location) {
        text_add(out, " at ");
        text_frame(out, finding->place->location);
    }
    text_end_line(out);
}

static void print_costliest_advice(struct text *out, const struct verdict *verdict,
                                   uint64_t least_cost)
{
    group_list groups = groups_of(verdict, true);
    ARRAY_EACH(group, groups) {
        if (group_first(group)->severity == SEVERITY_ADVICE && group->time >= least_cost) {
            print_cost(out, group);
            break;
        }
    }
    groups_free(&groups);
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
static void print_screen(struct source *source, struct summary *summary,
                         const struct verdict *verdict)
{
    struct text *rest = summary->view.options.out;
    summary->view.finish(&summary->view, source->recording);
    struct text_limits limits = {.advice = ADVICE_SHOWN,
                                 .least_cost = budget_steady_time(&summary->budget) / NEGLIGIBLE};
    print_costliest_advice(rest, verdict, limits.least_cost);
    print_next_steps(rest, path_from_working_folder(source->launcher.folder), verdict);
    size_t taken = lines_in(rest) + FRAMING_LINES;
    limits.lines = taken < SCREEN_LINES ? SCREEN_LINES - taken : 1;
    text_end_line(&source->out);
    findings_write_text(&source->out, verdict, limits);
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
            print_screen(&source, summary, checker_verdict(checker));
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
