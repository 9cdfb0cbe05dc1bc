#include "views/diff/diff.h"

#include "cli/commands/command.h"
#include "cli/read/source.h"
#include "views/completeness.h"

struct run {
    struct options *options; /* a copy, which owns nothing */
    struct source source;
    bool is_open;
    struct checker *checker;
    struct summary *summary;
};

/* The old run is only read. The new one has the output, and may be a program. */
static struct options options_of(const struct options *options, enum side side)
{
    struct options own = *options;
    own.operand = side == SIDE_OLD ? options->operand : options->second_operand;
    if (side == SIDE_NEW)
        return own;
    own.program = NULL;
    own.program_option = own.output = own.keep = NULL;
    return own;
}

static bool open_run(struct run *run, struct source_plan plan, struct error *error)
{
    run->is_open = true;
    return source_open(&run->source, run->options, plan, error);
}

/* A program is run as the old one was, so that their findings and costs can be compared. */
static bool open_runs(struct run runs[SIDES], enum view_format format, struct error *error)
{
    struct source_plan plan = {.command = "diff", .format = format, .stacks = STACKS_COMMANDS};
    if (!open_run(&runs[SIDE_OLD], plan, error))
        return false;
    const struct recording *old = runs[SIDE_OLD].source.recording;
    if (old->launches.count && old->launches.items[0]->page.stack_level <= STACKS_ALL)
        plan.stacks = old->launches.items[0]->page.stack_level;
    return open_run(&runs[SIDE_NEW], plan, error);
}

static struct diff_side read_run(struct run *run, struct parting *parting)
{
    run->checker = checker_from_options(run->options);
    run->summary = summary_new(&(struct view_options){0}, SPLIT_NONE);
    struct observer *observers[] = {checker_observer(run->checker), &run->summary->view.observer,
                                    &parting->observer};
    source_replay(&run->source, observers, COUNT_OF(observers));
    parting_end_pass(parting);
    summary_settle(run->summary);
    return (struct diff_side){run->source.recording, run->summary, checker_verdict(run->checker),
                              .is_scratch = run->options->program && !run->options->keep};
}

static bool show_old_call(const struct run *old, struct parting *parting, struct error *error)
{
    struct source again = old->source;
    if (!(again.recording = source_open_again(&old->source, error)))
        return false;
    source_replay(&again, (struct observer *[]){&parting->observer}, 1);
    parting_end_pass(parting);
    recording_close(again.recording);
    return true;
}

/* Less of everything would pass any threshold, so a run must not have been cut short. */
static int judge(const struct diff *diff, const struct options *options, struct error *error)
{
    if (diff->failures.count)
        return options->error_status;
    if (!options->thresholds.count || options->allows_incomplete ||
        !(recording_is_cut_short(diff->sides[SIDE_OLD].recording) ||
          recording_is_cut_short(diff->sides[SIDE_NEW].recording)))
        return EXIT_SUCCESS;
    error_set(
        error,
        "a run was killed, or not all its calls were recorded; --allow-incomplete lets that pass");
    return EXIT_TOOL_FAILED;
}

static int compare(struct run runs[SIDES], const struct options *options, struct error *error)
{
    struct parting *parting = parting_new(options->frames);
    struct diff diff = {.parting = parting};
    struct source *new = &runs[SIDE_NEW].source;
    int status = EXIT_TOOL_FAILED;
    for (enum side side = 0; side < SIDES; side++)
        diff.sides[side] = read_run(&runs[side], parting);
    if (parting->spool.failure.message[0]) {
        *error = parting->spool.failure;
    } else if (!parting->has_old_call || show_old_call(&runs[SIDE_OLD], parting, error)) {
        diff_compare(&diff);
        bool is_judged = diff_judge(&diff, &options->thresholds, error);
        (new->plan.format == FORMAT_JSON ? diff_write_json : diff_write_text)(
            &diff, &(struct view_options){.out = &new->out, .shows_all = options->shows_all});
        status = is_judged ? judge(&diff, options, error) : status;
    }
    diff_free(&diff);
    parting_free(parting);
    return status;
}

static int close_run(struct run *run, int status, struct error *error)
{
    if (run->summary)
        run->summary->view.free(&run->summary->view);
    if (run->is_open)
        status = source_close(&run->source, status, error);
    if (run->checker)
        checker_free(run->checker);
    return status;
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    if (!options->operand || !options->second_operand == !options->program) {
        error_set(error, "diff needs two recordings, or one and then -- and a program");
        return EXIT_TOOL_FAILED;
    }
    struct options own[SIDES] = {options_of(options, SIDE_OLD), options_of(options, SIDE_NEW)};
    struct run runs[SIDES] = {{.options = &own[SIDE_OLD]}, {.options = &own[SIDE_NEW]}};
    int status = open_runs(runs, format, error) ? compare(runs, options, error) : EXIT_TOOL_FAILED;
    for (enum side side = 0; side < SIDES; side++)
        status = close_run(&runs[side], status, error);
    return status;
}

const struct cli_command command_diff = {
    .syntax = {"diff", FOR_PROGRAMS | FOR_VIEWS | FOR_FORMATS | FOR_TABLES | FOR_DIFF, false},
    .summary = "what changed between two runs, and the first call at which they part",
    .usage = "[OPTIONS] OLD NEW | [OPTIONS] OLD -- PROGRAM [ARGS...]",
    .description =
        "Compares calls, kernels, transfers, peak memory, times and findings.\n\n"
        "A condition is METRIC[:PATTERN][>GROWTH]. It fails the command if the metric has grown\n"
        "by more than that, such as 10%, 100, 1MiB or 5ms; without it, if it has grown at all.\n"
        "  calls, failed-calls             PATTERN chooses functions\n"
        "  launches, kernel-time           PATTERN chooses kernels\n"
        "  transfers, bytes, transfer-time PATTERN chooses directions\n"
        "  peak-memory, wall-time, steady-time, wait-time\n"
        "  new-findings, new-errors        those that the old run does not have\n"
        "  parting                         any call differs\n",
    .examples = "  xputrace diff before.data after.data\n"
                "  xputrace diff --fail-if 'kernel-time>10%,bytes,new-errors' main.data -- ./app\n",
    .formats = 1 << FORMAT_TEXT | 1 << FORMAT_JSON,
    .run = run,
};
