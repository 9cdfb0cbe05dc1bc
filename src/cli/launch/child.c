#include "cli/launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/launch/stops.h"

static struct sigaction earlier_actions[NSIG];
static bool was_interrupted;
static volatile pid_t running;

/* 0, or an errno value. */
static int why_not_runnable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

static void refuse(const char *name, int cause, int *status, struct error *error)
{
    *status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    errno = cause;
    error_from_errno(error, "cannot run %s", name);
}

char *child_find_program(const char *name, int *status, struct error *error)
{
    bool is_path = strchr(name, '/');
    int cause = is_path ? why_not_runnable(name) : ENOENT;
    if (!cause)
        return memory_string(name);
    char *folders =
        is_path ? NULL : memory_string(getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin");
    char *found = NULL;
    for (char *rest = folders; rest && !found;) {
        const char *folder = strsep(&rest, ":");
        char *path = memory_format("%s/%s", *folder ? folder : ".", name);
        int why = why_not_runnable(path);
        cause = why == EACCES && access(path, F_OK) == 0 ? why : cause;
        if (why)
            free(path);
        else
            found = path;
    }
    free(folders);
    if (!found)
        refuse(name, cause, status, error);
    if (!found && !is_path && cause == ENOENT)
        error_set(error, "cannot run %s: not found in PATH%s", name,
                  why_not_runnable(name) ? "" : "; put ./ before it");
    return found;
}

/* What the terminal sends, it sends to the program too; and the program may signal its group. An
 * alarm was set for the program, by whatever then became xputrace. */
static bool is_for_program(int number, const siginfo_t *info)
{
    if (info->si_code <= 0)
        return info->si_pid != running && info->si_pid != getpid();
    return number == SIGALRM || (number == SIGHUP && getsid(0) == getpid());
}

static void forward(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    if (running && number == SIGCHLD)
        stops_follow(running);
    else if (running && is_for_program(number, info))
        kill(running, number);
    errno = saved;
}

/* SIGTTOU is not among them: a view that writes to the terminal would raise it again for ever. */
static bool is_handled(int number)
{
    static const int named[] = {SIGHUP,  SIGINT,    SIGQUIT, SIGABRT,  SIGUSR1, SIGUSR2,
                                SIGALRM, SIGTERM,   SIGCHLD, SIGTSTP,  SIGTTIN, SIGURG,
                                SIGXCPU, SIGVTALRM, SIGPROF, SIGWINCH, SIGIO,   SIGPWR};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (number == named[i])
            return true;
    return number >= SIGRTMIN;
}

static void start_forwarding(pid_t pid)
{
    running = pid;
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (int number = 1; number < NSIG; number++)
        if (is_handled(number))
            sigaction(number, &action, &earlier_actions[number]);
    /* A live log's reader may go away, or the disk fill; the program goes on. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static _Noreturn void become_program(const char *path, char **arguments, int report)
{
    /* execvp, since it gives a script without a #! line to the shell. */
    execvp(path, arguments);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? EXIT_TOOL_FAILED : EXIT_CANNOT_RUN);
}

pid_t child_start(const char *path, char **arguments, int *status, struct error *error)
{
    int report[2], cause = 0;
    if (pipe2(report, O_CLOEXEC) != 0) {
        refuse(path, errno, status, error);
        return -1;
    }
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    /* If SIGCHLD is ignored, there is no status to wait for. */
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t pid = fork();
    if (pid == 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        become_program(path, arguments, report[1]);
    }
    cause = pid < 0 ? errno : 0;
    close(report[1]);
    if (pid > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(pid, NULL, 0);
    close(report[0]);
    if (cause)
        refuse(path, cause, status, error);
    else
        start_forwarding(pid);
    /* The program has the mask that xputrace was given, and xputrace must hear of its stops. */
    sigdelset(&mask, SIGCHLD);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return cause ? -1 : pid;
}

bool child_wait(pid_t pid, bool blocks, int *wait_status)
{
    if (TEMP_FAILURE_RETRY(waitpid(pid, wait_status, blocks ? 0 : WNOHANG)) == 0)
        return false;
    running = 0;
    was_interrupted = WIFSIGNALED(*wait_status) && WTERMSIG(*wait_status) == SIGINT;
    for (int number = 1; number < NSIG; number++)
        if (is_handled(number))
            sigaction(number, &earlier_actions[number], NULL);
    return true;
}

void child_pass_on_interrupt(void)
{
    if (was_interrupted)
        raise(SIGINT);
}
