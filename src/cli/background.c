#include "cli/background.h"

#include <sched.h>
#include <signal.h>

#include "format/futex.h"

bool background_thread(pthread_t *thread, void *(*work)(void *), void *context)
{
    /* The program's signals are the main thread's to pass on, and SIGXFSZ must not end it. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    bool has_started = pthread_create(thread, NULL, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return has_started;
}

unsigned background_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

bool background_start(struct background *background, uint32_t *bell, void *(*work)(void *),
                      void *context)
{
    *background = (struct background){.bell = bell ? bell : &background->own_bell};
    if (!background_thread(&background->thread, work, context))
        background->bell = NULL;
    return background->bell;
}

bool background_wait(struct background *background, long milliseconds)
{
    futex_wait(background->bell, background->heard, milliseconds);
    /* Acquire, paired with the release in background_stop. */
    background->heard = __atomic_load_n(background->bell, __ATOMIC_ACQUIRE);
    return !__atomic_load_n(&background->is_over, __ATOMIC_RELAXED);
}

void background_stop(struct background *background)
{
    if (!background->bell)
        return;
    __atomic_store_n(&background->is_over, true, __ATOMIC_RELAXED);
    /* Release, paired with the acquire in background_wait. */
    __atomic_fetch_add(background->bell, 1, __ATOMIC_RELEASE);
    futex_wake(background->bell);
    pthread_join(background->thread, NULL);
    background->bell = NULL;
}
