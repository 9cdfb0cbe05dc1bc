#include "cli/launch/line_keeper.h"

#include "base/file.h"
#include "cli/launch/background.h"
#include "cli/launch/family.h"
#include "format/clock.h"
#include "model/places/line_finder.h"
#include "symbols/store_file.h"

enum {
    FIRST_PAUSE_MILLISECONDS = 1000,
    LONGEST_PAUSE_MILLISECONDS = 30 * 1000,
    /* A pause is at least so many times as long as the work before it. */
    REST = 200,
};

struct line_keeper {
    struct recording *family;
    struct map entries_seen; /* by process */
    struct line_finder finder;
    char *path, *draft;
    bool is_unsaved;
    struct background background;
};

/* False once the process has no more to give. */
static bool note_process(struct line_keeper *keeper, struct process *process)
{
    bool is_running = family_is_running(process);
    uint64_t key = (uintptr_t)process;
    size_t seen = (uintptr_t)map_get_number(&keeper->entries_seen, key);
    line_finder_note(&keeper->finder, process, &seen);
    *map_slot_number(&keeper->entries_seen, key) = (void *)seen;
    if (!is_running)
        map_remove(&keeper->entries_seen, &key, sizeof key);
    return is_running;
}

static void store_lines(struct line_keeper *keeper)
{
    struct recording *family = keeper->family;
    size_t running = 0;
    family_find(family);
    ARRAY_EACH(process, family->processes) {
        if (note_process(keeper, *process))
            family->processes.items[running++] = *process;
        else
            process_free(*process);
    }
    family->processes.count = running;
    if (line_finder_run(&keeper->finder) || keeper->is_unsaved)
        keeper->is_unsaved = !file_publish(keeper->draft, keeper->path,
                                           store_write(&keeper->finder.store, keeper->draft));
}

static void *keep_storing(void *context)
{
    struct line_keeper *keeper = context;
    long pause = FIRST_PAUSE_MILLISECONDS, rest = 0;
    while (background_wait(&keeper->background, pause > rest ? pause : rest)) {
        uint64_t start = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        store_lines(keeper);
        rest = (long)((clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start) * REST / 1000000);
        pause = 2 * pause < LONGEST_PAUSE_MILLISECONDS ? 2 * pause : LONGEST_PAUSE_MILLISECONDS;
    }
    return NULL;
}

struct line_keeper *line_keeper_start(struct recording *family, const char *folder)
{
    struct line_keeper *keeper = NEW(struct line_keeper);
    keeper->family = family;
    keeper->path = memory_format("%s/%s" LINES_SUFFIX, folder, family->launches.items[0]->name);
    keeper->draft = memory_format("%s" DRAFT_SUFFIX, keeper->path);
    background_start(&keeper->background, NULL, keep_storing, keeper);
    return keeper;
}

void line_keeper_finish(struct line_keeper *keeper)
{
    if (!keeper)
        return;
    background_stop(&keeper->background);
    store_lines(keeper);
    line_finder_free(&keeper->finder);
    map_clear(&keeper->entries_seen, NULL);
    recording_close(keeper->family);
    free(keeper->path);
    free(keeper->draft);
    free(keeper);
}
