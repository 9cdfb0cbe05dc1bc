#include "cli/launch/family.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "format/clock.h"

struct recording *family_open(const char *folder, const char *launch_name,
                              const struct launch_page *page)
{
    struct launch *launch = NEW(struct launch);
    *launch = (struct launch){.name = memory_string(launch_name), .page = *page};
    struct recording *family = NEW(struct recording);
    family->path = memory_string(folder);
    family->origin = page->start_realtime;
    ARRAY_PUSH(family->launches, launch);
    *map_slot_string(&family->known_names, launch_name) = launch;
    return family;
}

void family_add(struct recording *family, const char *name)
{
    void **known = map_slot_string(&family->known_names, name);
    if (*known)
        return;
    bool is_foreign;
    struct process *process = process_open(family, name, &is_foreign);
    if (process)
        ARRAY_PUSH(family->processes, process);
    *known = process || is_foreign ? family : NULL;
}

void family_find(struct recording *family)
{
    DIR *folder = opendir(family->path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (file_has_suffix(entry->d_name, PROCESS_SUFFIX))
            family_add(family, entry->d_name);
    if (folder)
        closedir(folder);
}

/* Some file systems have no locks, and then the launcher's own is not seen either. */
static bool has_locks(const struct process *process)
{
    struct launch_page page;
    bool is_locked;
    char *path = memory_format("%s/%s", process->recording->path, process->launch->name);
    recording_read_page(path, LAUNCH_MAGIC, &page, sizeof page, &is_locked);
    free(path);
    return is_locked;
}

static bool has_pid(const struct process *process)
{
    return kill(process->control.pid, 0) == 0 || errno == EPERM;
}

bool family_is_running(struct process *process)
{
    process->is_running = true;
    process_refresh(process);
    if (!process->is_running && !has_locks(process))
        process->is_running = has_pid(process);
    return process->is_running;
}

void family_await_lock(struct process *process, uint64_t deadline)
{
    while (family_is_running(process) && (process_has_left(process) || !has_pid(process)) &&
           clock_nanoseconds(CLOCK_MONOTONIC) < deadline)
        usleep(1000);
}
