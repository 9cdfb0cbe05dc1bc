#include "format/recording.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "format/atp/atp.h"

enum { DAMAGE_LIMIT = 16 };

/* 0 if the folder has no format file of ours. */
static unsigned long format_version(const char *path, struct error *error)
{
    enum { FORMAT_FILE_LIMIT = 1 << 20 };
    char *name = memory_format("%s/" FORMAT_FILE, path);
    char *text = file_read(name, FORMAT_FILE_LIMIT, NULL, error);
    const char *title = text ? strstr(text, FORMAT_TITLE) : NULL;
    unsigned long version = title ? strtoul(title + strlen(FORMAT_TITLE), NULL, 10) : 0;
    free(text);
    free(name);
    return version;
}

bool recording_exists(const char *path)
{
    struct error ignored;
    return format_version(path, &ignored) != 0;
}

bool recording_check_format(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return error_from_errno(error, "cannot open the recording %s", path);
    if (!S_ISDIR(status.st_mode))
        return error_set(error, "%s is not a recording: a recording is a folder%s", path,
                         access(path, X_OK) == 0 ? "; to run a program, put -- before it"
                                                 : ", or a plain .atp file");
    errno = 0;
    unsigned long version = format_version(path, error);
    if (!version && errno == EACCES)
        return false;
    if (!version)
        return error_set(
            error, "%s is not a recording: it has no '" FORMAT_FILE "' file of xputrace's", path);
    if (version > FORMAT_VERSION)
        return error_set(error,
                         "%s has format version %lu, and this xputrace reads up to version %d; "
                         "use a newer xputrace",
                         path, version, FORMAT_VERSION);
    return true;
}

void recording_note_damage(struct recording *recording, const char *format, ...)
{
    struct error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    if (recording->damage.count < DAMAGE_LIMIT)
        ARRAY_PUSH(recording->damage, memory_string(text.message));
}

bool recording_read_page(const char *path, uint32_t magic, void *page, size_t size, bool *is_locked)
{
    size_t file_size;
    int file = file_open(path, &file_size);
    *is_locked = false;
    if (file < 0)
        return false;
    /* The lock first: if the writer is gone by now, what is read next is final. */
    *is_locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    /* The magic by itself first, since it is stored last and one read has no order. */
    uint32_t found = 0;
    bool whole = pread(file, &found, sizeof found, 0) == sizeof found && found == magic &&
                 pread(file, page, size, 0) == (ssize_t)size;
    close(file);
    return whole;
}

static bool read_launch(const struct recording *recording, struct launch *launch)
{
    char *path = memory_format("%s/%s", recording->path, launch->name);
    struct launch_page *page = &launch->page;
    bool whole = recording_read_page(path, LAUNCH_MAGIC, page, sizeof *page, &launch->is_running);
    free(path);
    page->host[sizeof page->host - 1] = page->job[sizeof page->job - 1] = '\0';
    page->apis[sizeof page->apis - 1] = page->command[sizeof page->command - 1] = '\0';
    page->obstacle[sizeof page->obstacle - 1] = '\0';
    launch->is_running &= page->state != LAUNCH_ENDED;
    return whole;
}

static void *add_launch(struct recording *recording, const char *name)
{
    struct launch *launch = NEW(struct launch);
    launch->name = memory_string(name);
    if (read_launch(recording, launch)) {
        ARRAY_PUSH(recording->launches, launch);
        return launch;
    }
    free(launch->name);
    free(launch);
    return NULL;
}

static void *add_process(struct recording *recording, const char *name)
{
    struct process *process = process_open(recording, name);
    if (process)
        ARRAY_PUSH(recording->processes, process);
    return process;
}

/* An entry that is not whole yet is tried again next time. Returns how many there are. */
static size_t add_new(struct recording *recording, const char *suffix,
                      void *(*add)(struct recording *, const char *))
{
    size_t unreadable = 0;
    file_names names = file_list(recording->path, suffix);
    ARRAY_EACH(name, names) {
        void **known = map_slot_string(&recording->known_names, *name);
        if (!*known && !(*known = add(recording, *name)))
            unreadable++;
    }
    file_names_free(&names);
    return unreadable;
}

void recording_refresh(struct recording *recording)
{
    ARRAY_EACH(launch, recording->launches)
        if ((*launch)->is_running)
            read_launch(recording, *launch);
    ARRAY_EACH(process, recording->processes)
        process_refresh(*process);
    add_new(recording, LAUNCH_SUFFIX, add_launch);
    add_new(recording, PROCESS_SUFFIX, add_process);
}

bool recording_is_live(const struct recording *recording)
{
    ARRAY_EACH(launch, recording->launches)
        if ((*launch)->is_running)
            return true;
    ARRAY_EACH(process, recording->processes)
        if ((*process)->is_running)
            return true;
    return false;
}

static int compare_starts(const void *first, const void *second)
{
    struct process *const *a = first, *const *b = second;
    return COMPARE((*a)->start_time, (*b)->start_time);
}

static struct recording *open_folder(const char *path, struct error *error)
{
    if (!recording_check_format(path, error))
        return NULL;
    struct recording *recording = NEW(struct recording);
    recording->path = memory_string(path);
    size_t unreadable = add_new(recording, LAUNCH_SUFFIX, add_launch);
    ARRAY_EACH(launch, recording->launches)
        if (!recording->origin || (*launch)->page.start_realtime < recording->origin)
            recording->origin = (*launch)->page.start_realtime;
    unreadable += add_new(recording, PROCESS_SUFFIX, add_process);
    /* Their names are in no such order: pids wrap, and an exec keeps its pid. */
    ARRAY_SORT(recording->processes, compare_starts);
    if (unreadable && !recording_is_live(recording))
        recording_note_damage(recording, "%zu of its processes and launches cannot be read",
                              unreadable);
    return recording;
}

static void remove_folder(char *folder)
{
    struct error ignored;
    if (folder)
        file_remove_tree(folder, &ignored);
    free(folder);
}

static struct recording *open_trace(const char *path, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : P_tmpdir;
    char *folder = memory_format("%s/xputrace-atp.XXXXXX", parent), *damage = NULL;
    if (!mkdtemp(folder)) {
        error_from_errno(error, "cannot make a recording in %s", parent);
        free(folder);
        return NULL;
    }
    struct recording *recording =
        atp_convert(path, folder, &damage, error) ? open_folder(folder, error) : NULL;
    if (!recording) {
        remove_folder(folder);
        free(damage);
        return NULL;
    }
    if (damage)
        ARRAY_PUSH(recording->damage, damage);
    /* Only the schemas are looked up by the recording's path, and users know it by the file's. */
    ARRAY_EACH(process, recording->processes)
        process_learn(*process);
    free(recording->path);
    recording->path = memory_string(path);
    recording->imported_into = folder;
    return recording;
}

struct recording *recording_open(const char *path, struct error *error)
{
    return atp_is_trace(path) ? open_trace(path, error) : open_folder(path, error);
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    remove_folder(recording->imported_into);
    ARRAY_EACH(process, recording->processes)
        process_free(*process);
    ARRAY_EACH(launch, recording->launches) {
        free((*launch)->name);
        free(*launch);
    }
    ARRAY_EACH(text, recording->damage)
        free(*text);
    ARRAY_FREE(recording->processes);
    ARRAY_FREE(recording->launches);
    ARRAY_FREE(recording->damage);
    map_clear(&recording->known_names, NULL);
    catalog_free(&recording->catalog);
    free(recording->path);
    free(recording);
}
