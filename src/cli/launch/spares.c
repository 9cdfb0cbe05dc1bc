#include "cli/launch/spares.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/launch/background.h"

enum { PATIENCE_MILLISECONDS = 60 * 1000 };

struct spares {
    char *paths[SPARE_COUNT], *draft;
    struct background background;
};

/* A file system does most of its work on a page at the first store to it, so that is made here. A
 * spare that nobody takes costs the disk one write of its zeros. */
static void make_spare(const struct spares *spares, const char *path)
{
    int file = open(spares->draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    volatile char *pages =
        posix_fallocate(file, 0, SEGMENT_SIZE) == 0
            ? mmap(NULL, SEGMENT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    close(file);
    if (pages != MAP_FAILED) {
        madvise((void *)pages, SEGMENT_SIZE, MADV_HUGEPAGE);
        for (size_t at = 0; at < SEGMENT_SIZE; at += getpagesize())
            pages[at] = 0;
        munmap((void *)pages, SEGMENT_SIZE);
    }
    file_publish(spares->draft, path, pages != MAP_FAILED);
}

static void *keep_supply(void *context)
{
    struct spares *spares = context;
    while (background_wait(&spares->background, PATIENCE_MILLISECONDS))
        for (size_t i = 0; spares->background.heard && i < SPARE_COUNT; i++)
            if (access(spares->paths[i], F_OK) != 0)
                make_spare(spares, spares->paths[i]);
    return NULL;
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
    if (threads_cores() == 1)
        return NULL;
    struct spares *spares = NEW(struct spares);
    spares->draft = memory_format(SPARE_NAME, launch_path, SPARE_COUNT);
    for (unsigned i = 0; i < SPARE_COUNT; i++)
        spares->paths[i] = memory_format(SPARE_NAME, launch_path, i);
    bool started = background_start(&spares->background, &page->spare_wishes, keep_supply, spares);
    if (!started)
        spares_free(spares);
    return started ? spares : NULL;
}

void spares_stop(struct spares *spares)
{
    if (!spares)
        return;
    background_stop(&spares->background);
    spares_free(spares);
}
