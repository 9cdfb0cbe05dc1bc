#include "cli/read/source.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/launch/hooks.h"
#include "cli/launch/lockstep.h"
#include "cli/read/narrowing.h"
#include "cli/read/output.h"
#include "cli/read/progress.h"
#include "format/clock.h"
#include "model/replay_alone.h"
#include "views/completeness.h"
#include "views/filter/sieve.h"

enum { COMMAND_LIMIT = 60 };

static bool check_usage(const struct options *options, const struct source_plan *plan,
                        struct error *error)
{
    const char *command = plan->command;
    if (!options->program && !options->operand)
        return error_set(
            error, "%s needs a recording, or -- and a program; `xputrace %s --help` has examples",
            command, command);
    if (options->program && options->operand)
        return error_set(error, "%s takes a recording or a program, but not both", command);
    if (options->program && plan->format != FORMAT_TEXT && !options->output)
        return error_set(error,
                         "--format %s needs -o FILE when a program is run, since the program has "
                         "the standard streams",
                         options->format);
    return options->program || !options->program_option ||
           error_set(error, "--%s is for running a program, and has no effect on a recording",
                     options->program_option);
}

static bool prepare_filter(struct source *source, struct error *error)
{
    const struct selection *selection = &source->options->selection;
    if (!selection_chooses_calls(selection))
        return true;
    if (selection->to && selection->to <= selection->from)
        return error_set(error, "--to must be later than --from");
    if (source->options->halt && (selection->only_failed || selection->least_duration))
        return error_set(error, "--halt-on-error acts before a call runs, when %s cannot judge it",
                         selection->only_failed ? "--failed" : "--slower-than");
    source->filter = selection_words(selection);
    return (source->sieve = sieve_new(selection, error));
}

static struct recording *open_recording(const struct source *source, const char *path,
                                        struct error *error)
{
    struct recording *recording = recording_open(path, error);
    if (!recording || !narrowing_apply(recording, source->options, error)) {
        recording_close(recording);
        return NULL;
    }
    recording->filter = source->filter;
    return recording;
}

struct recording *source_open_again(const struct source *source, struct error *error)
{
    return open_recording(source, source->recording->path, error);
}

static bool start_program(struct source *source, struct error *error)
{
    const struct options *options = source->options;
    struct launch_plan plan = {.folder = options->keep,
                               .stacks = options->halt ? STACKS_ALL : source->plan.stacks,
                               .is_disposable = !options->keep && !source->plan.keeps};
    return launcher_start(&source->launcher, options, plan, error);
}

/* False if it still runs after so long. */
static bool await_program(struct launcher *launcher, int milliseconds, int step)
{
    for (int waited = 0; !launcher_wait(launcher, false) && waited < milliseconds; waited += step)
        usleep(step * 1000);
    return launcher->has_ended;
}

static void await_start_of_reading(struct source *source)
{
    enum { PATIENCE_MILLISECONDS = 500 };
    if (source->plan.reads_along)
        await_program(&source->launcher, PATIENCE_MILLISECONDS, 1);
    else
        launcher_wait(&source->launcher, true);
}

bool source_open(struct source *source, const struct options *options, struct source_plan plan,
                 struct error *error)
{
    *source = (struct source){.options = options,
                              .plan = plan,
                              .launcher.status = EXIT_TOOL_FAILED,
                              .started = clock_nanoseconds(CLOCK_MONOTONIC)};
    if (!check_usage(options, &plan, error) || !prepare_filter(source, error))
        return false;
    if (!options->program)
        return (source->recording = open_recording(source, options->operand, error)) &&
               output_open(&source->out, &source->output_path, options, error) &&
               output_empty(&source->out, source->output_path, error);
    if (!output_open(&source->out, &source->output_path, options, error) ||
        !start_program(source, error))
        return false;
    launcher_leave_streams();
    if (!output_empty(&source->out, source->output_path, error))
        return false;
    if (!plan.is_live && !options->halt)
        await_start_of_reading(source);
    source->started = clock_nanoseconds(CLOCK_MONOTONIC);
    return (source->recording = open_recording(source, source->launcher.folder, error));
}

typedef ARRAY(struct observer *) observer_list;

/* It holds the model and the mappings of one rank at a time, and not of thousands. */
static void replay_by_process(struct source *source, const observer_list *all)
{
    const struct recording *recording = source->recording;
    struct progress progress;
    bool shows_progress = progress_begin(&progress, NULL, &source->out, source->started);
    for (size_t i = 0; i < recording->processes.count; i++) {
        if (shows_progress && !progress.out_is_watched)
            progress_show(&progress, (double)i / (double)recording->processes.count);
        replay_alone(recording->processes.items[i], all->items, all->count, source->options->apis);
    }
    progress_end(&progress);
}

/* Where nobody watches, rare looks take less from the program, and find their caches warmer. */
static bool has_ended_meanwhile(struct source *source)
{
    enum { PAUSE_MILLISECONDS = 100, STEP_MILLISECONDS = 10 };
    return source->plan.reads_along && !source->was_halted
               ? await_program(&source->launcher, PAUSE_MILLISECONDS, STEP_MILLISECONDS)
               : launcher_wait(&source->launcher, source->was_halted);
}

static void replay_by_time(struct source *source, observer_list *all)
{
    struct launcher *launcher = source->options->program ? &source->launcher : NULL;
    bool follows = launcher ? !launcher->has_ended : source->options->follows;
    struct reader *reader = reader_new(source->recording, follows);
    if (source->plan.reads_along && !source->options->halt)
        reader_await_exits(reader);
    struct progress progress = {0};
    if (!follows && progress_begin(&progress, reader, &source->out, source->started))
        ARRAY_PUSH(*all, &progress.observer);
    struct replay *replay = replay_new(reader, all->items, all->count, source->options->apis);
    if (launcher && source->options->halt)
        source->was_halted =
            lockstep_run(launcher, reader, replay, source->plan.checker, source->options->halt);
    while (replay_run(replay)) {
        text_flush(&source->out);
        /* A daemon that the program started may run on; it is read up to now. */
        if (launcher && has_ended_meanwhile(source))
            reader_stop_following(reader);
        else
            reader_wait(reader);
    }
    progress_end(&progress);
    replay_free(replay);
    reader_free(reader);
}

void source_replay(struct source *source, struct observer *const *observers, size_t count)
{
    observer_list all = {0};
    /* The first replay's sieve is the one that tells what was chosen. */
    struct sieve *later_sieve = source->sieve && source->was_replayed
                                    ? sieve_new(&source->options->selection, &(struct error){0})
                                    : NULL;
    if (source->sieve)
        ARRAY_PUSH(all,
                   sieve_observer(later_sieve ? later_sieve : source->sieve, source->recording));
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(all, observers[i]);
    if (source->plan.takes_any_order && source->recording->launches.count > 1 &&
        !source->options->program)
        replay_by_process(source, &all);
    else
        replay_by_time(source, &all);
    source->was_replayed = true;
    ARRAY_FREE(all);
    sieve_free(later_sieve);
}

static const char *cause_of_silence(const struct launch_page *launch)
{
    enum { STATUS_OF_THE_LOADER = 127 };
    if (launch->state == LAUNCH_ENDED && WIFEXITED(launch->wait_status) &&
        WEXITSTATUS(launch->wait_status) == STATUS_OF_THE_LOADER)
        return " failed before it made one";
    return strcmp(launch->apis, HOOK_DEFAULT_APIS) != 0
               ? " made none of the APIs that --api chose"
               : " made no call that a hook saw; if it should have, `xputrace doctor` tells why";
}

void source_explain_silence(struct text *out, const struct recording *recording)
{
    if (recording_has_faults(recording) || recording_has_omissions(recording) ||
        !recording->launches.count)
        return;
    const struct launch_page *launch = &recording->launches.items[0]->page;
    if (recording->launches.items[0]->is_running && launch->buffer_folder[0]) {
        text_add(out, "xputrace: no call has come from the node yet; the program is writing to ");
        text_safe(out, launch->buffer_folder);
        text_end_line(out);
        return;
    }
    text_add(out, "xputrace: no GPU calls were recorded: ");
    text_safe_cut(out, launch->obstacle[0] ? launch->obstacle : launch->command,
                  launch->obstacle[0] ? SIZE_MAX : COMMAND_LIMIT);
    if (!launch->obstacle[0])
        text_add(out, cause_of_silence(launch));
    text_end_line(out);
}

/* False if a filter names only what is not there. */
static bool write_messages(const struct source *source, struct error *error)
{
    const struct recording *recording = source->recording;
    struct text out = text_to_file(STDERR_FILENO);
    text_faults(&out, recording);
    text_notices(&out, recording);
    bool is_sound = narrowing_explain(recording, source->options, &out, error);
    if (is_sound && !recording_has_records(recording))
        source_explain_silence(&out, recording);
    else if (is_sound && source->sieve)
        is_sound = sieve_explain(source->sieve, &out, error);
    text_free(&out);
    return is_sound;
}

int source_close(struct source *source, int status, struct error *error)
{
    const struct options *options = source->options;
    struct launcher *launcher = &source->launcher;
    bool has_calls = source->recording && recording_has_records(source->recording);
    if (launcher->pid > 0)
        launcher_wait(launcher, true);
    if (!output_close(&source->out, source->output_path, error))
        status = EXIT_TOOL_FAILED;
    free(source->output_path);
    if (source->was_replayed && !write_messages(source, error))
        status = EXIT_TOOL_FAILED;
    if (options->requires_calls && !has_calls)
        status = EXIT_TOOL_FAILED;
    if (options->program && launcher->status && !source->was_halted)
        status = launcher->status;
    struct error ignored;
    if (launcher->folder && !options->keep && source->plan.keeps && !has_calls)
        file_remove_tree(launcher->folder, &ignored);
    recording_close(source->recording);
    launcher_free(launcher);
    sieve_free(source->sieve);
    free(source->filter);
    return status;
}

int source_show(const struct options *options, struct source_plan plan,
                struct view *(*make)(const struct view_options *), struct error *error)
{
    struct source source;
    if (!source_open(&source, options, plan, error))
        return source_close(&source, EXIT_TOOL_FAILED, error);
    struct view *view = make(&(struct view_options){.out = &source.out,
                                                    .format = plan.format,
                                                    .shows_all = options->shows_all,
                                                    .shows_addresses = options->shows_addresses,
                                                    .frames = options->frames,
                                                    .selection = &options->selection});
    source_replay(&source, (struct observer *[]){&view->observer}, 1);
    if (view->finish)
        view->finish(view, source.recording);
    view->free(view);
    return source_close(&source, EXIT_SUCCESS, error);
}
