#include "cli/launch/window.h"

#include <fcntl.h>
#include <stdio.h>

#include "cli/launch/background.h"
#include "format/clock.h"
#include "format/window.h"

/* In nanoseconds. A thousand ranks look this often, on one file server. */
enum { REQUEST_PERIOD = 1000 * 1000 * 1000, MILLISECOND = 1000 * 1000 };

struct window {
    struct launch_page *page;
    char *folder, *pause_name, *resume_name;
    struct background thread;
};

bool window_describe(struct launch_page *page, const struct options *options, struct error *error)
{
    const char *range = options->capture_range;
    if (range && (!*range || strlen(range) >= sizeof page->capture_range))
        return error_set(error, "--capture-range takes a name or a pattern of 1 to %zu bytes",
                         sizeof page->capture_range - 1);
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    uint32_t closed =
        (options->starts_paused ? WINDOW_PAUSED : 0) | (options->delay ? WINDOW_DELAYED : 0);
    snprintf(page->capture_range, sizeof page->capture_range, "%s", range ? range : "");
    page->window_delay_end = options->delay ? now + options->delay : 0;
    page->window_duration = options->duration;
    if (closed || range || options->duration)
        window_change(page, closed, 0, now);
    return true;
}

/* To resume also ends a delay. */
void window_set_paused(struct launch_page *page, bool is_paused)
{
    window_change(page, is_paused ? WINDOW_PAUSED : 0,
                  is_paused ? 0 : WINDOW_PAUSED | WINDOW_DELAYED,
                  clock_nanoseconds(CLOCK_MONOTONIC));
}

static void obey(const struct window *window, int folder, const char *name, bool is_paused)
{
    if (faccessat(folder, name, F_OK, 0) != 0)
        return;
    window_set_paused(window->page, is_paused);
    unlinkat(folder, name, 0);
}

/* Opening the folder makes an NFS client forget that the names were absent. */
static void obey_requests(const struct window *window)
{
    int folder = open(window->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    obey(window, folder, window->pause_name, true);
    obey(window, folder, window->resume_name, false);
    close(folder);
}

/* Until the clock changes the window, or at the latest until the next look for requests. */
static long milliseconds_to_wait(const struct launch_page *page)
{
    uint32_t word = window_word(page);
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    uint64_t turn = word & WINDOW_DELAYED ? page->window_delay_end
                    : word & WINDOW_OVER  ? 0
                                          : window_end(page);
    if (!turn || turn > now + REQUEST_PERIOD)
        turn = now + REQUEST_PERIOD;
    return turn > now ? (long)((turn - now - 1) / MILLISECOND) + 1 : 0;
}

static void *tend(void *context)
{
    struct window *window = context;
    while (background_wait(&window->thread, milliseconds_to_wait(window->page))) {
        window_follow_clock(window->page, clock_nanoseconds(CLOCK_MONOTONIC));
        obey_requests(window);
    }
    return NULL;
}

static void window_free(struct window *window)
{
    free(window->folder);
    free(window->pause_name);
    free(window->resume_name);
    free(window);
}

struct window *window_start(struct launch_page *page, const char *folder, const char *name)
{
    struct window *window = NEW(struct window);
    *window = (struct window){
        .page = page,
        .folder = memory_string(folder),
        .pause_name = memory_format("%s" PAUSE_SUFFIX, name),
        .resume_name = memory_format("%s" RESUME_SUFFIX, name),
    };
    if (background_start(&window->thread, &page->window_bell, tend, window))
        return window;
    window_free(window);
    return NULL;
}

void window_stop(struct window *window)
{
    if (!window)
        return;
    background_stop(&window->thread);
    window_free(window);
}
