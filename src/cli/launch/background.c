#include "cli/launch/background.h"

#include "format/futex.h"

bool background_start(struct background *background, uint32_t *bell, void *(*work)(void *),
                      void *context)
{
    *background = (struct background){.bell = bell ? bell : &background->own_bell};
    if (!threads_start(&background->thread, work, context))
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
