#include "cli/launch/stops.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_MILLISECONDS = 50 };

/* snprintf is not for a signal handler. */
static int open_state(pid_t pid)
{
    char path[32], *start = path + sizeof path - sizeof "/stat";
    memcpy(start, "/stat", sizeof "/stat");
    for (; pid; pid /= 10)
        *--start = (char)('0' + pid % 10);
    static const char lead[] = {'/', 'p', 'r', 'o', 'c', '/'};
    return open(memcpy(start - sizeof lead, lead, sizeof lead), O_RDONLY | O_CLOEXEC);
}

/* The state follows the name, which is in brackets. A debugger's stop has a small letter. */
static bool is_stopped(int state_file)
{
    char text[64] = "";
    const char *name_end =
        pread(state_file, text, sizeof text - 3, 0) > 0 ? strrchr(text, ')') : NULL;
    return name_end && (name_end[2] == 'T' || name_end[2] == 't');
}

/* Somebody may continue or kill the program alone, and a stopped xputrace would never learn of it.
 * So for as long as it is stopped, another process looks on, and wakes it. */
static pid_t start_waker(pid_t program)
{
    pid_t self = getpid();
    int state_file = open_state(program);
    /* libc's fork takes locks, which the interrupted code may hold. */
    pid_t waker =
        is_stopped(state_file) ? (pid_t)syscall(SYS_clone, 0, NULL, NULL, NULL, NULL) : -1;
    if (waker) {
        close(state_file);
        return waker;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == self) {
        poll(NULL, 0, LOOK_MILLISECONDS);
        if (!is_stopped(state_file))
            kill(self, SIGCONT);
    }
    _exit(0);
}

/* With all signals blocked. */
static void stop_by(int number)
{
    struct sigaction earlier;
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    bool was_changed = sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &earlier) == 0;
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
    if (was_changed)
        sigaction(number, &earlier, NULL);
}

static bool has_news(pid_t program, int kinds, siginfo_t *news)
{
    news->si_pid = 0;
    return waitid(P_PID, program, news, kinds | WNOHANG) == 0 && news->si_pid;
}

static bool has_moved_on(pid_t program)
{
    siginfo_t news;
    return has_news(program, WCONTINUED | WSTOPPED | WEXITED | WNOWAIT, &news);
}

/* False if the kernel dropped the stop, as it does in a process group that no shell looks after. */
static bool was_continued(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT);
}

void stops_follow(pid_t program)
{
    siginfo_t news;
    if (!has_news(program, WSTOPPED, &news))
        return;
    sigset_t all, earlier;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &earlier);
    pid_t waker = start_waker(program);
    if (!has_moved_on(program))
        stop_by(news.si_status);
    if (waker > 0) {
        kill(waker, SIGKILL);
        waitpid(waker, NULL, __WALL);
    }
    /* A shell continues the whole group. Others know only of xputrace. */
    if (was_continued() && !has_moved_on(program))
        kill(program, SIGCONT);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
}
