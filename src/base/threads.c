#include "base/threads.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

unsigned threads_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : sysconf(_SC_NPROCESSORS_ONLN);
}

bool threads_start(pthread_t *thread, void *(*work)(void *), void *context)
{
    /* A program's signals are the main thread's to pass on, and SIGXFSZ must not end it. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    bool has_started = pthread_create(thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return has_started;
}
