/* Lets a test program pause its own recording between any two calls, as `xputrace pause` would by
 * chance. With CLOSED="FIRST END", the steps from FIRST to before END lie outside the window. The
 * number of steps is left in the file `steps`. */
#pragma once

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "format/window.h"

static unsigned long steps_taken, first_closed, end_closed;

static inline struct launch_page *launch_page(void)
{
    static struct launch_page *page;
    if (page)
        return page;
    int file = open(getenv(LAUNCH_VARIABLE), O_RDWR);
    page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (page == MAP_FAILED)
        abort();
    close(file);
    return page;
}

static inline void set_paused(bool is_paused)
{
    window_change(launch_page(), is_paused ? WINDOW_PAUSED : 0, is_paused ? 0 : WINDOW_PAUSED, 0);
}

static inline void take_step(void)
{
    unsigned long step = __atomic_add_fetch(&steps_taken, 1, __ATOMIC_RELAXED);
    if (step == first_closed || step == end_closed)
        set_paused(step == first_closed);
}

__attribute__((constructor)) static void begin_steps(void)
{
    char *closed = getenv("CLOSED");
    if (!closed)
        return;
    first_closed = strtoul(closed, &closed, 10);
    end_closed = strtoul(closed, NULL, 10);
    set_paused(!first_closed && end_closed);
}

__attribute__((destructor)) static void end_steps(void)
{
    FILE *file = getenv("CLOSED") ? fopen("steps", "a") : NULL;
    if (!file)
        return;
    fprintf(file, "%lu\n", steps_taken);
    fclose(file);
}
