#include "recorder/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/list.h"
#include "format/clock.h"
#include "format/futex.h"

struct settings settings;
struct recorded_process *process;

static struct launch_page *launch;
/* The recording's path, a NUL, and the launch file's name. */
static char recording[PATH_MAX - 2 * NAME_SIZE];
static const char *launch_name;
static uint32_t last_identity; /* a forked child starts with its parent's */

static void report_failed_attach(void)
{
    __atomic_store_n(&launch->attach_errno, errno, __ATOMIC_RELAXED);
    __atomic_fetch_add(&launch->failed_attaches, 1, __ATOMIC_RELAXED);
}

static const char *launch_path;

static void map_launch(void)
{
    int saved = errno;
    const char *path = __atomic_load_n(&launch_path, __ATOMIC_RELAXED);
    if (path[0] == '/' && strlen(path) < sizeof recording)
        launch = storage_map_existing(path, sizeof *launch);
    if (launch && launch->magic == LAUNCH_MAGIC) {
        char *slash = strrchr(memcpy(recording, path, strlen(path) + 1), '/');
        *slash = '\0';
        launch_name = slash + 1;
        settings = (struct settings){launch->clock_source,
                                     launch->stack_level,
                                     launch->lockstep ? launch : NULL,
                                     !launch->records_repeats && !launch->lockstep,
                                     !launch->skips_device_times,
                                     launch};
        if (!(process = storage_pages_until_fork(sizeof *process)))
            report_failed_attach();
        /* ThreadSanitizer sees the recorder's locks, but not its atomics. */
        else if (pthread_mutex_lock(&process->lock) == 0)
            pthread_mutex_unlock(&process->lock);
    }
    errno = saved;
}

void process_find_launch(const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!path)
        return;
    __atomic_store_n(&launch_path, path, __ATOMIC_RELAXED);
    pthread_once(&once, map_launch);
}

__attribute__((constructor)) static void find_launch(void)
{
    process_find_launch(secure_getenv(LAUNCH_VARIABLE));
}

bool process_records(const char *api)
{
    return process && list_contains(launch->apis, ',', api);
}

/* It holds a lock on its file. */
bool process_launcher_lives(void)
{
    struct guard guard;
    process_lock(&guard);
    int file = open(process_path("../%s", launch_name), O_RDONLY | O_CLOEXEC);
    bool lives = file >= 0 ? flock(file, LOCK_SH | LOCK_NB) != 0 : errno == EMFILE;
    if (file >= 0)
        close(file);
    process_unlock(&guard);
    return lives;
}

const char *process_path(const char *format, ...)
{
    size_t used = strlen(process->folder);
    memcpy(process->path, process->folder, used);
    process->path[used++] = '/';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(process->path + used, sizeof process->path - used, format, arguments);
    va_end(arguments);
    return process->path;
}

void process_want_spares(void)
{
    __atomic_fetch_add(&launch->spare_wishes, 1, __ATOMIC_RELAXED);
    futex_wake(&launch->spare_wishes);
}

bool process_take_spare(const char *path)
{
    for (unsigned i = 0; i < SPARE_COUNT; i++) {
        snprintf(process->old_path, sizeof process->old_path, "%s/" SPARE_NAME, recording,
                 launch_name, i);
        if (rename(process->old_path, path) == 0)
            return true;
    }
    return false;
}

bool process_name_segment(int32_t tid, uint32_t segment)
{
    memcpy(process->old_path, process_path(DRAFT_SEGMENT_NAME, tid), sizeof process->old_path);
    return rename(process->old_path, process_path(SEGMENT_NAME, segment)) == 0;
}

/* A pid keeps its number across exec, and is used again in a long job, so a count follows it. */
static bool make_folder(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    for (unsigned image = 1;; image++) {
        snprintf(process->folder, sizeof process->folder, "%s/%s.%d.%u.%.64s" PROCESS_SUFFIX,
                 recording, host, getpid(), image, program_invocation_short_name);
        if (mkdir(process->folder, 0700) == 0)
            break;
        if (errno != EEXIST)
            return false;
    }
    /* Whatever the program's umask is. */
    chmod(process->folder, 0700);
    return true;
}

static void read_command(char *command, size_t size)
{
    int file = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, command, size - 1);
    if (file >= 0)
        close(file);
    for (ssize_t i = 0; i + 1 < length; i++)
        if (!command[i])
            command[i] = ' ';
}

static struct control_page *make_control_page(void)
{
    if (!make_folder())
        return NULL;
    struct control_page *control = storage_map_locked(process_path(CONTROL_FILE), sizeof *control);
    int cause = errno;
    if (!control)
        rmdir(process->folder);
    errno = cause;
    return control;
}

static bool make_files(void)
{
    if (!process->identity)
        process->identity = ++last_identity;
    struct control_page *control = make_control_page();
    if (!control)
        return false;
    control->pid = getpid();
    control->parent_pid = getppid();
    control->flags = process->identity > 1 ? PROCESS_FORKED : 0;
    control->start = clock_pair_now(settings.clock_source);
    control->start_realtime = clock_nanoseconds(CLOCK_REALTIME);
    snprintf(control->launch, sizeof control->launch, "%s", launch_name);
    read_command(control->command, sizeof control->command);
    /* Release, paired with the reads in the reader's recording_read_page. */
    __atomic_store_n(&control->magic, CONTROL_MAGIC, __ATOMIC_RELEASE);
    /* Release, paired with the acquire in control_without_lock. */
    __atomic_store_n(&process->control, control, __ATOMIC_RELEASE);
    return true;
}

/* Until now they were the launch's, but it is this process whose recording has the gap. */
static void take_early_losses(void)
{
    uint64_t losses = __atomic_load_n(&process->early_losses, __ATOMIC_RELAXED);
    __atomic_fetch_add(&process->control->lost_calls, losses, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&launch->lost_calls, losses, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&launch->failed_attaches, 1, __ATOMIC_RELAXED);
    process_note_fault(__atomic_load_n(&launch->attach_errno, __ATOMIC_RELAXED));
}

/* A full disk or descriptor table may pass, so each use of the lock tries again. */
static void attach(void)
{
    bool is_attached = make_files();
    if (!is_attached && !process->has_failed_attach)
        report_failed_attach();
    if (is_attached && process->has_failed_attach)
        take_early_losses();
    process->has_failed_attach = !is_attached;
}

/* A handler that ran under the lock could make a call, exit or jump away, and every thread would
 * wait for ever. The signals of a fault must stay open: blocked, they end the process. */
static void hold_back_signals(sigset_t *earlier)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++)
        sigdelset(&held, faults[i]);
    pthread_sigmask(SIG_BLOCK, &held, earlier);
}

bool process_lock(struct guard *guard)
{
    guard->saved_errno = errno;
    hold_back_signals(&guard->signals);
    /* open, pwritev and close are cancellation points that the program does not expect here. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
    pthread_mutex_lock(&process->lock);
    if (!process->control)
        attach();
    return process->control != NULL;
}

void process_unlock(const struct guard *guard)
{
    /* Only now, when their first chunks are whole: by this a reader knows that none is missing. */
    if (process->control)
        process->control->threads = process->threads;
    pthread_mutex_unlock(&process->lock);
    pthread_setcancelstate(guard->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &guard->signals, NULL);
    errno = guard->saved_errno;
}

static struct control_page *control_without_lock(void)
{
    /* Acquire, paired with the release in make_files. */
    return __atomic_load_n(&process->control, __ATOMIC_ACQUIRE);
}

void process_note_fault(int cause)
{
    struct control_page *control = control_without_lock();
    if (control)
        __atomic_store_n(&control->loss_errno, cause, __ATOMIC_RELAXED);
}

void process_note_lost_exit(void)
{
    struct control_page *control = control_without_lock();
    if (control)
        __atomic_fetch_or(&control->flags, PROCESS_LOST_EXIT, __ATOMIC_RELAXED);
}

void process_count_loss(void)
{
    struct control_page *control = control_without_lock();
    __atomic_fetch_add(control ? &control->lost_calls : &launch->lost_calls, 1, __ATOMIC_RELAXED);
    if (!control)
        __atomic_fetch_add(&process->early_losses, 1, __ATOMIC_RELAXED);
}
