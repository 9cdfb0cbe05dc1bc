/* A thread of the launcher that works beside the program. */
#ifndef CLI_LAUNCH_BACKGROUND_H
#define CLI_LAUNCH_BACKGROUND_H

#include <stdint.h>

#include "base/threads.h"

/* All zero is one that does not run. */
struct background {
    pthread_t thread;
    uint32_t *bell; /* whoever adds to it and wakes it ends a wait */
    uint32_t heard, own_bell;
    bool is_over;
};

/* `bell` may be NULL. False if no thread can be had. */
bool background_start(struct background *background, uint32_t *bell, void *(*work)(void *),
                      void *context);
/* For the thread: sleeps until the bell rings, unless it has since the last wait, or for so long.
 * False once the thread should end. */
bool background_wait(struct background *background, long milliseconds);
/* Waits for the thread's end. */
void background_stop(struct background *background);

#endif
