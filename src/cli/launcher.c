#include "cli/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/child.h"
#include "cli/family.h"
#include "cli/folder.h"
#include "cli/hooks.h"
#include "cli/job.h"
#include "cli/line_keeper.h"
#include "cli/spares.h"
#include "format/clock.h"

/* What a command asks of a launch, besides the user's options. */
struct launch_plan {
    const char *folder; /* NULL for a temporary one */
    enum stack_level stacks;
    bool is_disposable, orders_output;
};

/* The kernel keeps its own time by the counter only if that is steady and the same on all cores. */
static enum clock_source choose_clock(void)
{
    char name[32] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    bool is_known = file && fgets(name, sizeof name, file);
    if (file)
        fclose(file);
    return is_known && (strcmp(name, "tsc\n") == 0 || strcmp(name, "arch_sys_counter\n") == 0)
               ? CLOCK_SOURCE_COUNTER
               : CLOCK_SOURCE_MONOTONIC;
}

/* A first rate for the counter, for live views and in case the launcher is killed. */
static void calibrate(struct launch_page *page)
{
    enum { SPAN = 500 * 1000 };
    do
        page->calibrated = clock_pair_now(page->clock_source);
    while (page->calibrated.nanoseconds - page->start.nanoseconds < SPAN);
}

static void describe_launch(struct launch_page *page, const struct options *options,
                            const struct launch_plan *plan)
{
    char *job = options->job ? memory_string(options->job) : job_name();
    page->stack_level = options->stack_level < 0 ? (int)plan->stacks : options->stack_level;
    page->orders_output = plan->orders_output;
    page->clock_source = choose_clock();
    page->start = clock_pair_now(page->clock_source);
    page->start_realtime = clock_nanoseconds(CLOCK_REALTIME);
    page->rank = job_rank();
    page->records_repeats = options->records_repeats;
    page->skips_device_times = options->skips_device_times;
    page->lockstep = options->halt != HALT_NEVER;
    snprintf(page->host, sizeof page->host, "%s", job_host());
    snprintf(page->job, sizeof page->job, "%s", job);
    free(job);
    snprintf(page->apis, sizeof page->apis, "%s",
             options->apis ? options->apis : HOOK_DEFAULT_APIS);
    for (char **word = options->program; *word; word++) {
        size_t used = strlen(page->command);
        snprintf(page->command + used, sizeof page->command - used, "%s%s", used ? " " : "", *word);
    }
}

/* The mapping keeps the lock, by which readers know that the launcher lives. */
static bool make_launch_file(struct launcher *launcher, struct error *error)
{
    int file = -1;
    char *path = NULL;
    for (unsigned try = 1; file < 0 && (try == 1 || errno == EEXIST); try++) {
        free(launcher->name);
        free(path);
        launcher->name = memory_format("%s.%d.%u" LAUNCH_SUFFIX, job_host(), getpid(), try);
        path = memory_format("%s/%s", launcher->folder, launcher->name);
        file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    sighandler_t on_limit = signal(SIGXFSZ, SIG_IGN);
    void *page = MAP_FAILED;
    if (file >= 0 && (errno = posix_fallocate(file, 0, sizeof *launcher->page)) == 0)
        page = mmap(NULL, sizeof *launcher->page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    signal(SIGXFSZ, on_limit);
    if (page == MAP_FAILED) {
        error_from_errno(error, "cannot write %s", path);
    } else {
        launcher->page = page;
        flock(file, LOCK_EX);
        setenv(LAUNCH_VARIABLE, path, true);
    }
    if (file >= 0)
        close(file);
    free(path);
    return launcher->page;
}

static char *make_folder(struct launcher *launcher, const struct launch_plan *plan, const char *job,
                         struct claim *claim, struct error *error)
{
    if (plan->is_disposable)
        return scratch_make(&launcher->scratch, error) && folder_mark(launcher->scratch.path, error)
                   ? memory_string(launcher->scratch.path)
                   : NULL;
    if (!plan->folder)
        return folder_make_temporary(file_temporary_folder(), launcher->program, error);
    char *path = job_expand_path(plan->folder, error);
    char *folder = path ? folder_prepare(path, job, claim, error) : NULL;
    free(path);
    return folder;
}

static bool make_recording(struct launcher *launcher, const struct options *options,
                           const struct launch_plan *plan, struct error *error)
{
    struct claim claim = {0};
    struct launch_page page = {0};
    describe_launch(&page, options, plan);
    launcher->folder = make_folder(launcher, plan, page.job, &claim, error);
    if (launcher->folder && make_launch_file(launcher, error)) {
        calibrate(&page);
        *launcher->page = page;
        /* Release, paired with the reads in recording_read_page. */
        __atomic_store_n(&launcher->page->magic, LAUNCH_MAGIC, __ATOMIC_RELEASE);
    }
    claim_free(&claim);
    return launcher->page;
}

static struct recording *open_family(const struct launcher *launcher)
{
    return family_open(launcher->folder, launcher->name, launcher->page);
}

static void start_threads(struct launcher *launcher, const struct launch_plan *plan)
{
    launcher->spares = spares_start(launcher->page, getenv(LAUNCH_VARIABLE));
    if (!plan->is_disposable)
        launcher->lines = line_keeper_start(open_family(launcher), launcher->folder);
}

static bool start(struct launcher *launcher, const struct options *options, struct launch_plan plan,
                  struct error *error)
{
    *launcher = (struct launcher){.status = EXIT_TOOL_FAILED};
    /* The program first: a mistyped name must not set the last recording aside. */
    if (!(launcher->program = child_find_program(options->program[0], &launcher->status, error)))
        return false;
    char *recorder = hooks_find_recorder(error);
    if (recorder && make_recording(launcher, options, &plan, error)) {
        hooks_set_environment(recorder, launcher->page->apis, launcher->program);
        launcher->pid = launcher->page->pid =
            child_start(launcher->program, options->program, &launcher->status, error);
    }
    if (launcher->pid > 0)
        start_threads(launcher, &plan);
    free(recorder);
    return launcher->pid > 0;
}

bool launcher_start(struct launcher *launcher, const struct options *options, const char *folder,
                    enum stack_level stacks, struct error *error)
{
    return start(launcher, options, (struct launch_plan){.folder = folder, .stacks = stacks},
                 error);
}

bool launcher_start_disposable(struct launcher *launcher, const struct options *options,
                               enum stack_level stacks, struct error *error)
{
    return start(launcher, options, (struct launch_plan){.stacks = stacks, .is_disposable = true},
                 error);
}

bool launcher_start_in_step(struct launcher *launcher, const struct options *options,
                            bool orders_output, struct error *error)
{
    return start(launcher, options,
                 (struct launch_plan){.is_disposable = true, .orders_output = orders_output},
                 error);
}

void launcher_leave_streams(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    if (nothing > STDOUT_FILENO)
        close(nothing);
}

static void look_for_obstacle(struct launcher *launcher)
{
    struct launch_page *page = launcher->page;
    file_names processes = file_list(launcher->folder, PROCESS_SUFFIX);
    bool has_attached = (processes.count && !hooks_have_rival()) || page->failed_attaches,
         hides_calls;
    bool is_partial = processes.count;
    file_names_free(&processes);
    char *obstacle =
        has_attached ? NULL : hooks_find_obstacle(launcher->program, page->apis, &hides_calls);
    if (!obstacle)
        return;
    snprintf(page->obstacle, sizeof page->obstacle, "%s hook could attach to %s: %s",
             is_partial ? "not every" : "no", basename(launcher->program), obstacle);
    page->obstacle_hides_calls = hides_calls;
    free(obstacle);
}

bool launcher_wait(struct launcher *launcher, bool blocks)
{
    int status = 0;
    if (launcher->has_ended || !child_wait(launcher->pid, blocks, &status))
        return launcher->has_ended;
    struct launch_page *page = launcher->page;
    launcher->status =
        WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    page->wait_status = status;
    page->end = clock_pair_now(page->clock_source);
    spares_stop(launcher->spares);
    launcher->spares = NULL;
    look_for_obstacle(launcher);
    /* Release, paired with the reads in recording_read_page. */
    __atomic_store_n(&page->state, LAUNCH_ENDED, __ATOMIC_RELEASE);
    return launcher->has_ended = true;
}

void launcher_finish(struct launcher *launcher)
{
    line_keeper_finish(launcher->lines);
    launcher->lines = NULL;
}

struct recording *launcher_open_own(const struct launcher *launcher)
{
    struct recording *family = open_family(launcher);
    family_find(family);
    return family;
}

void launcher_free(struct launcher *launcher)
{
    spares_stop(launcher->spares);
    launcher_finish(launcher);
    scratch_remove(&launcher->scratch);
    if (launcher->page)
        munmap(launcher->page, sizeof *launcher->page);
    free(launcher->folder);
    free(launcher->name);
    free(launcher->program);
}
