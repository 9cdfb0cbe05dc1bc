#include "cli/commands/sycl_tools.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/list.h"
#include "cli/launch/lockstep.h"
#include "views/completeness.h"

const char *sycl_tool_next_option(char ***arguments)
{
    const char *word = **arguments;
    if (!word || word[0] != '-' || !word[1])
        return NULL;
    ++*arguments;
    word += word[1] == '-' ? 2 : 1;
    return *word ? word : NULL;
}

int sycl_tool_other_option(const struct cli_command *command, const char *option,
                           struct error *error)
{
    const char *name = command->syntax.name;
    if (strcmp(option, "color") == 0 || word_option(option, "color"))
        return -1;
    if (strcmp(option, "version") == 0) {
        printf("%s (xputrace) " XPUTRACE_VERSION "\n", name);
    } else if (list_contains("h help help-list help-hidden help-list-hidden", ' ', option)) {
        printf("Usage: xputrace %s %s\n\n%s\nExamples:\n%s", name, command->usage,
               command->description, command->examples);
    } else {
        error_set(error, "%s has no option '--%.100s'; --help lists them", name, option);
        return SYCL_TOOL_BAD_USAGE;
    }
    return EXIT_SUCCESS;
}

static void abort_thread(void *launcher, const struct thread *thread)
{
    lockstep_abort(launcher, thread->tid);
}

static void replay_in_step(struct launcher *launcher, struct recording *recording,
                           struct observer *const *observers, size_t count, struct text *out)
{
    struct reader *reader = reader_new(recording, true);
    struct replay *replay = replay_new(reader, observers, count, NULL);
    lockstep_show(launcher, reader, replay, out);
    reader_stop_following(reader);
    replay_run(replay);
    replay_free(replay);
    reader_free(reader);
}

/* True if the program leaked. */
static bool show(const struct sycl_tool *tool, struct launcher *launcher,
                 struct recording *recording, struct text *out)
{
    struct frame_filter *frames = frame_filter_new();
    struct suppressions suppressions = {0};
    struct baseline baseline = {0};
    struct checker *checker = checker_new(
        &(struct checker_options){usm_idle_rules(), frames, &suppressions, &baseline, false});
    struct view_options options = {.out = out, .checker = checker};
    struct view *trace = sycl_trace_view_new(&options, tool->shown, tool->style);
    struct usm_options checks = tool->usm;
    checks.on_error = tool->aborts ? abort_thread : NULL;
    checks.context = launcher;
    struct view *usm = usm_view_new(&options, checks);
    struct observer *observers[] = {&trace->observer, checker_observer(checker), &usm->observer};
    replay_in_step(launcher, recording, observers, tool->verifies ? COUNT_OF(observers) : 1, out);
    bool has_leaked = usm_view_saw_leaks(usm);
    usm->free(usm);
    trace->free(trace);
    checker_free(checker);
    frame_filter_free(frames);
    return has_leaked;
}

/* Returns the exit status. */
static int follow(const struct sycl_tool *tool, struct launcher *launcher, struct error *error)
{
    struct text out = text_to_file(fcntl(tool->file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    launcher_leave_streams();
    struct recording *recording = recording_open(launcher->folder, error);
    bool has_failed = !recording || show(tool, launcher, recording, &out);
    text_free(&out);
    if (out.file >= 0)
        close(out.file);
    errno = out.write_errno;
    if (errno && errno != EPIPE && errno != EBADF)
        has_failed = !error_from_errno(error, "cannot write the output");
    if (recording) {
        struct text warnings = text_to_file(STDERR_FILENO);
        text_faults(&warnings, recording);
        text_free(&warnings);
    } else {
        lockstep_release(launcher);
    }
    recording_close(recording);
    launcher_wait(launcher, true);
    return has_failed ? SYCL_TOOL_FAILED : launcher->status;
}

/* Intel's tools become the program, so their caller sees its signal. The core is not ours. */
static void end_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

int sycl_tool_run(const struct cli_command *command, const struct sycl_tool *tool,
                  struct error *error)
{
    if (!tool->program[0]) {
        error_set(error, "%s needs a program; --help has examples", command->syntax.name);
        return SYCL_TOOL_BAD_USAGE;
    }
    /* Intel's tools take a bare name for a file of the current folder. */
    char *nearby = memory_format("./%s", tool->program[0]);
    struct stat file;
    if (!strchr(tool->program[0], '/') && stat(nearby, &file) == 0 && S_ISREG(file.st_mode) &&
        access(nearby, X_OK) == 0)
        tool->program[0] = nearby;
    struct options options = {.program = tool->program,
                              .apis = memory_string(tool->recorded),
                              .stack_level = tool->verifies ? STACKS_COMMANDS : STACKS_NONE,
                              .skips_device_times = true,
                              .halt = HALT_END};
    struct launcher launcher;
    int status = SYCL_TOOL_FAILED, ending = 0;
    struct launch_plan plan = {.is_disposable = true, .orders_output = tool->file == STDOUT_FILENO};
    if (launcher_start(&launcher, &options, plan, error)) {
        status = follow(tool, &launcher, error);
        ending = launcher.page->wait_status;
    } else {
        fputs("Failed to launch target application. Error code -1\n", stderr);
    }
    launcher_free(&launcher);
    free(options.apis);
    free(nearby);
    if (WIFSIGNALED(ending) && !error->message[0])
        end_by_signal(WTERMSIG(ending));
    return status;
}
