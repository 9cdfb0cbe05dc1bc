#include "cli/spares.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "format/futex.h"

enum { PATIENCE_MILLISECONDS = 60 * 1000 };

struct spares {
    struct launch_page *page;
    char *paths[SPARE_COUNT], *draft;
    pthread_t thread;
    bool is_over;
};

/* Reading brings the pages into memory, and gives the disk nothing to write. */
static void make_spare(const struct spares *spares, const char *path)
{
    int file = open(spares->draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    volatile const char *pages = posix_fallocate(file, 0, SEGMENT_SIZE) == 0
                                     ? mmap(NULL, SEGMENT_SIZE, PROT_READ, MAP_SHARED, file, 0)
                                     : MAP_FAILED;
    close(file);
    if (pages != MAP_FAILED) {
        madvise((void *)pages, SEGMENT_SIZE, MADV_HUGEPAGE);
        for (size_t at = 0; at < SEGMENT_SIZE; at += getpagesize())
            (void)pages[at];
        munmap((void *)pages, SEGMENT_SIZE);
    }
    if (pages == MAP_FAILED || rename(spares->draft, path) != 0)
        unlink(spares->draft);
}

static void *keep_supply(void *context)
{
    struct spares *spares = context;
    for (uint32_t seen = 0;;) {
        /* Acquire, paired with the release in spares_stop. */
        uint32_t wishes = __atomic_load_n(&spares->page->spare_wishes, __ATOMIC_ACQUIRE);
        if (__atomic_load_n(&spares->is_over, __ATOMIC_RELAXED))
            return NULL;
        for (size_t i = 0; wishes != seen && i < SPARE_COUNT; i++)
            if (access(spares->paths[i], F_OK) != 0)
                make_spare(spares, spares->paths[i]);
        futex_wait(&spares->page->spare_wishes, seen = wishes, PATIENCE_MILLISECONDS);
    }
}

static void spares_free(struct spares *spares)
{
    for (size_t i = 0; i < SPARE_COUNT; i++) {
        unlink(spares->paths[i]);
        free(spares->paths[i]);
    }
    free(spares->draft);
    free(spares);
}

struct spares *spares_start(struct launch_page *page, const char *launch_path)
{
    /* On one core this work would only take turns with the program, which does it for less. */
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) == 1)
        return NULL;
    struct spares *spares = NEW(struct spares);
    spares->page = page;
    spares->draft = memory_format(SPARE_NAME, launch_path, SPARE_COUNT);
    for (unsigned i = 0; i < SPARE_COUNT; i++)
        spares->paths[i] = memory_format(SPARE_NAME, launch_path, i);
    /* The program's signals are the main thread's to pass on, and SIGXFSZ must not end it. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    bool started = pthread_create(&spares->thread, NULL, keep_supply, spares) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (!started)
        spares_free(spares);
    return started ? spares : NULL;
}

void spares_stop(struct spares *spares)
{
    if (!spares)
        return;
    __atomic_store_n(&spares->is_over, true, __ATOMIC_RELAXED);
    /* Release, paired with the acquire in keep_supply. */
    __atomic_fetch_add(&spares->page->spare_wishes, 1, __ATOMIC_RELEASE);
    futex_wake(&spares->page->spare_wishes);
    pthread_join(spares->thread, NULL);
    spares_free(spares);
}
