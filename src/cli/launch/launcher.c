#include "cli/launch/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/keeper/buffer.h"
#include "cli/keeper/keeper.h"
#include "cli/launch/child.h"
#include "cli/launch/family.h"
#include "cli/launch/folder.h"
#include "cli/launch/hooks.h"
#include "cli/launch/job.h"
#include "cli/launch/line_keeper.h"
#include "cli/launch/spares.h"
#include "cli/launch/window.h"
#include "format/clock.h"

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
    page->drops_start = options->max_size > 0;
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

/* The name is taken by making the file, since hosts may share their name and pid. */
static bool name_launch(struct launcher *launcher, struct error *error)
{
    int file = -1;
    for (unsigned try = 1; file < 0 && (try == 1 || errno == EEXIST); try++) {
        free(launcher->name);
        free(launcher->path);
        launcher->name = memory_format("%s.%d.%u" LAUNCH_SUFFIX, job_host(), getpid(), try);
        launcher->path = memory_format("%s/%s", launcher->folder, launcher->name);
        file = open(launcher->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    return (file >= 0 && close(file) == 0) ||
           error_from_errno(error, "cannot write %s", launcher->path);
}

/* Where the program's files are. */
static const char *mapped_folder(const struct launcher *launcher)
{
    return launcher->buffer ? launcher->buffer : launcher->folder;
}

/* The mapping keeps the lock, by which readers know that the launcher lives. */
static bool map_launch(struct launcher *launcher, struct error *error)
{
    char *path = memory_format("%s/%s", mapped_folder(launcher), launcher->name);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *page = MAP_FAILED;
    if (file >= 0 && (errno = posix_fallocate(file, 0, sizeof *launcher->page)) == 0)
        page = mmap(NULL, sizeof *launcher->page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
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

/* True also where none is needed. `chosen` may be NULL. */
static bool make_buffer(struct launcher *launcher, const char *chosen, struct error *error)
{
    char *parent = chosen ? job_expand_path(chosen, error)
                          : memory_string(buffer_choose_parent(launcher->folder));
    if (!parent)
        return !chosen;
    mkdir(parent, 0700);
    launcher->buffer = folder_make_temporary(parent, launcher->program, error);
    free(parent);
    return launcher->buffer &&
           (strlen(launcher->buffer) < sizeof launcher->page->buffer_folder ||
            error_set(error, "the path of the buffer is too long: %s", launcher->buffer));
}

static void remove_buffer(struct launcher *launcher)
{
    struct error ignored;
    if (launcher->buffer)
        file_remove_tree(launcher->buffer, &ignored);
    free(launcher->buffer);
    launcher->buffer = NULL;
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

static bool publish_launch(struct launcher *launcher, struct launch_page *page, struct error *error)
{
    calibrate(page);
    *launcher->page = *page;
    /* Release, paired with the reads in recording_read_page. */
    __atomic_store_n(&launcher->page->magic, LAUNCH_MAGIC, __ATOMIC_RELEASE);
    return !launcher->buffer || buffer_copy_launch(launcher->page, launcher->path, NULL) ||
           error_from_errno(error, "cannot write %s", launcher->path);
}

static bool make_recording(struct launcher *launcher, const struct options *options,
                           const struct launch_plan *plan, struct error *error)
{
    struct claim claim = {0};
    struct launch_page page = {0};
    describe_launch(&page, options, plan);
    if (!window_describe(&page, options, error))
        return false;
    sighandler_t on_limit = signal(SIGXFSZ, SIG_IGN);
    /* A buffer that was asked for comes first: a mistyped path must not set a recording aside. */
    bool is_made =
        (!options->buffer_folder || make_buffer(launcher, options->buffer_folder, error)) &&
        (launcher->folder = make_folder(launcher, plan, page.job, &claim, error)) &&
        (launcher->buffer || !plan->may_buffer || make_buffer(launcher, NULL, error)) &&
        name_launch(launcher, error) && map_launch(launcher, error) &&
        publish_launch(launcher, &page, error);
    signal(SIGXFSZ, on_limit);
    claim_free(&claim);
    return is_made;
}

static struct recording *open_family(const struct launcher *launcher, const char *folder)
{
    return family_open(folder, launcher->name, launcher->page);
}

static void start_threads(struct launcher *launcher, const struct options *options,
                          const struct launch_plan *plan)
{
    /* Spares would be a large part of a small flight recorder. */
    if (!options->max_size || options->max_size >= 16 * SPARE_COUNT * SEGMENT_SIZE)
        launcher->spares = spares_start(launcher->page, getenv(LAUNCH_VARIABLE));
    launcher->window = window_start(launcher->page, launcher->folder, launcher->name);
    if (!plan->is_disposable)
        launcher->lines =
            line_keeper_start(open_family(launcher, mapped_folder(launcher)), launcher->folder);
    launcher->keeper =
        keeper_start((struct keeper_plan){.page = launcher->page,
                                          .family = open_family(launcher, mapped_folder(launcher)),
                                          .folder = launcher->folder,
                                          .max_size = options->max_size,
                                          .packs = !options->skips_packing,
                                          .is_disposable = plan->is_disposable});
}

static bool check_options(const struct options *options, const struct launch_plan *plan,
                          struct error *error)
{
    /* Room for two segments. */
    int least = options->skips_packing ? 2 * SEGMENT_SIZE : SEGMENT_SIZE / 4;
    if (options->max_size && options->max_size < least)
        return error_set(error, "--max-size must be at least %dM%s", least >> 20,
                         options->skips_packing ? " with --no-compress" : "");
    if (options->buffer_folder && !plan->may_buffer)
        return error_set(error, "--buffer-dir is for `xputrace record`");
    return !options->selection.ranks.count || job_rank() >= 0 ||
           error_set(error, "--ranks chooses among the ranks of a job, but no variable of MPI's or "
                            "Slurm's gives this one a rank; put mpirun or srun before xputrace");
}

/* A rank that is left out becomes its program, with nothing of xputrace's about it. */
static bool run_untraced(struct launcher *launcher, char **arguments, struct error *error)
{
    execvp(launcher->program, arguments);
    launcher->status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    return error_from_errno(error, "cannot run %s", launcher->program);
}

bool launcher_start(struct launcher *launcher, const struct options *options,
                    struct launch_plan plan, struct error *error)
{
    *launcher = (struct launcher){.status = EXIT_TOOL_FAILED};
    /* The program first: a mistyped name must not set the last recording aside. */
    if (!check_options(options, &plan, error) ||
        !(launcher->program = child_find_program(options->program[0], &launcher->status, error)))
        return false;
    if (options->selection.ranks.count && !number_set_has(&options->selection.ranks, job_rank()))
        return run_untraced(launcher, options->program, error);
    char *recorder = hooks_find_recorder(error);
    if (recorder && make_recording(launcher, options, &plan, error)) {
        hooks_set_environment(recorder, launcher->page->apis, launcher->program);
        launcher->pid = launcher->page->pid =
            child_start(launcher->program, options->program, &launcher->status, error);
    }
    if (launcher->pid > 0)
        start_threads(launcher, options, &plan);
    else
        remove_buffer(launcher);
    free(recorder);
    return launcher->pid > 0;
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
    file_names processes = file_list(mapped_folder(launcher), PROCESS_SUFFIX);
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

/* When one rank fails, the others get SIGTERM, and must still empty their buffers. */
static void mask_termination(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(how, &signals, NULL);
}

bool launcher_wait(struct launcher *launcher, bool blocks)
{
    int status = 0;
    if (launcher->has_ended || !child_wait(launcher->pid, blocks, &status))
        return launcher->has_ended;
    if (launcher->buffer)
        mask_termination(SIG_BLOCK);
    struct launch_page *page = launcher->page;
    launcher->status =
        WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    page->wait_status = status;
    page->end = clock_pair_now(page->clock_source);
    spares_stop(launcher->spares);
    launcher->spares = NULL;
    window_stop(launcher->window);
    launcher->window = NULL;
    keeper_stop(launcher->keeper);
    keeper_await_locks(launcher->keeper);
    look_for_obstacle(launcher);
    /* Release, paired with the reads in recording_read_page. */
    __atomic_store_n(&page->state, LAUNCH_ENDED, __ATOMIC_RELEASE);
    return launcher->has_ended = true;
}

void launcher_finish(struct launcher *launcher)
{
    if (!launcher->lines)
        return;
    bool had_buffer = launcher->buffer;
    keeper_stop(launcher->keeper);
    bool is_all_home = keeper_finish(launcher->keeper);
    line_keeper_finish(launcher->lines);
    launcher->lines = NULL;
    if (is_all_home)
        remove_buffer(launcher);
    if (had_buffer)
        mask_termination(SIG_UNBLOCK);
}

struct recording *launcher_open_own(const struct launcher *launcher)
{
    struct recording *family = open_family(launcher, launcher->folder);
    struct launch_page *page = &family->launches.items[0]->page;
    if (launcher->buffer)
        snprintf(page->buffer_folder, sizeof page->buffer_folder, "%s", launcher->buffer);
    ARRAY_EACH(name, *keeper_processes(launcher->keeper))
        family_add(family, *name);
    return family;
}

void launcher_free(struct launcher *launcher)
{
    spares_stop(launcher->spares);
    window_stop(launcher->window);
    launcher_finish(launcher);
    keeper_free(launcher->keeper);
    scratch_remove(&launcher->scratch);
    if (launcher->page)
        munmap(launcher->page, sizeof *launcher->page);
    free(launcher->folder);
    free(launcher->buffer);
    free(launcher->name);
    free(launcher->path);
    free(launcher->program);
}
