/* `xputrace pause` and `xputrace resume`. */
#include <fcntl.h>
#include <sys/mman.h>

#include "cli/commands/command.h"
#include "cli/launch/job.h"
#include "cli/launch/window.h"
#include "format/clock.h"
#include "format/recording.h"
#include "format/window.h"

enum { PATIENCE_SECONDS = 15, LOOKS_PER_SECOND = 20 };

struct request {
    const struct launch *launch;
    char *path;
};

typedef ARRAY(struct request) request_list;

/* Its processes may outlive it. */
static bool is_live(const struct recording *recording, const struct launch *launch)
{
    bool is_live = launch->is_running;
    ARRAY_EACH(process, recording->processes)
        is_live |= (*process)->launch == launch && (*process)->is_running;
    return is_live;
}

static bool change_here(const struct recording *recording, const struct launch *launch,
                        bool is_paused, struct error *error)
{
    const char *buffers = launch->page.buffer_folder;
    char *path = memory_format("%s/%s", *buffers ? buffers : recording->path, launch->name);
    int file = open(path, O_RDWR | O_CLOEXEC);
    struct launch_page *page =
        file < 0 ? MAP_FAILED
                 : mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    bool is_done = page != MAP_FAILED || error_from_errno(error, "cannot write %s", path);
    if (page != MAP_FAILED) {
        window_follow_clock(page, clock_nanoseconds(CLOCK_MONOTONIC));
        window_set_paused(page, is_paused);
        if (!is_paused && (window_word(page) & WINDOW_OVER))
            is_done = error_set(error, "the --duration of %s has run out, so it cannot be resumed",
                                recording->path);
        munmap(page, sizeof *page);
    }
    if (file >= 0)
        close(file);
    free(path);
    return is_done;
}

static bool ask_elsewhere(const struct recording *recording, const struct launch *launch,
                          bool is_paused, request_list *requests, struct error *error)
{
    char *path = memory_format("%s/%s%s", recording->path, launch->name,
                               is_paused ? PAUSE_SUFFIX : RESUME_SUFFIX);
    ARRAY_PUSH(*requests, (struct request){launch, path});
    int file = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    return file >= 0 ? close(file) == 0 : error_from_errno(error, "cannot write %s", path);
}

/* Opening a file asks the server, where looking at it may not. */
static bool is_waiting(const struct request *request)
{
    int file = open(request->path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && close(file) == 0;
}

/* Takes back those that are not answered in time. */
static bool await_answers(request_list *requests, struct error *error)
{
    size_t answered = 0, silent = 0;
    for (int looks = 0;
         answered < requests->count && looks < PATIENCE_SECONDS * LOOKS_PER_SECOND;) {
        if (is_waiting(&requests->items[answered])) {
            usleep(1000 * 1000 / LOOKS_PER_SECOND);
            looks++;
        } else {
            answered++;
        }
    }
    const char *host = NULL;
    ARRAY_EACH(request, *requests) {
        if (unlink(request->path) == 0 && !silent++)
            host = request->launch->page.host;
        free(request->path);
    }
    ARRAY_FREE(*requests);
    return !silent || error_set(error,
                                "%zu of the launchers on other hosts did not answer in %d s, the "
                                "first on %s; run this command there",
                                silent, PATIENCE_SECONDS, host);
}

/* One launch that fails does not keep the others from changing. */
static bool change_all(const struct recording *recording, bool is_paused, struct error *error)
{
    request_list requests = {0};
    bool is_done = true, has_live = false;
    ARRAY_EACH(launch, recording->launches) {
        if (!is_live(recording, *launch))
            continue;
        has_live = true;
        is_done &= strcmp((*launch)->page.host, job_host()) == 0
                       ? change_here(recording, *launch, is_paused, error)
                       : ask_elsewhere(recording, *launch, is_paused, &requests, error);
    }
    is_done &= await_answers(&requests, error);
    return has_live ? is_done
                    : error_set(error, "%s is finished: no program is being recorded into it",
                                recording->path);
}

static int change(const struct options *options, bool is_paused, struct error *error)
{
    struct recording *recording = NULL;
    if (!options->operand)
        error_set(error, "%s needs the folder that a program is being recorded into",
                  is_paused ? "pause" : "resume");
    else if (recording_check_format(options->operand, error))
        recording = recording_open(options->operand, error);
    bool is_done = recording && change_all(recording, is_paused, error);
    recording_close(recording);
    return is_done ? EXIT_SUCCESS : EXIT_TOOL_FAILED;
}

static int run_pause(struct options *options, enum view_format format, struct error *error)
{
    (void)format;
    return change(options, true, error);
}

static int run_resume(struct options *options, enum view_format format, struct error *error)
{
    (void)format;
    return change(options, false, error);
}

const struct cli_command command_pause = {
    .syntax = {"pause", 0, false},
    .summary = "stop recording a running program, which runs on",
    .usage = "RECORDING",
    .description = "Stops recording; the program runs on. Once this has returned, no call that "
                   "begins is\nrecorded, in any process or rank.\n",
    .examples = "  xputrace pause xputrace.data\n",
    .run = run_pause,
};

const struct cli_command command_resume = {
    .syntax = {"resume", 0, false},
    .summary = "record again, after `pause` or --paused",
    .usage = "RECORDING",
    .description = "Records again, after `pause` or --paused. It also ends a --delay. A "
                   "--capture-range and a\n--duration still apply.\n",
    .examples = "  xputrace record --paused -o run -- ./server &\n"
                "  xputrace resume run; sleep 5; xputrace pause run\n",
    .run = run_resume,
};
