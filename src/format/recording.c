#include "format/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "format/atp/atp.h"
#include "format/clock.h"
#include "format/packed_file.h"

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

bool recording_page_is_blank(const char *path)
{
    size_t size = 0;
    uint32_t magic = 1;
    int file = file_open(path, &size);
    if (file < 0)
        return false;
    bool is_blank = !size || (size == sizeof(struct launch_page) &&
                              read(file, &magic, sizeof magic) == sizeof magic && !magic);
    close(file);
    return is_blank;
}

/* Nobody locks the copy of a page that is mapped in a buffer. On its own host, the original tells;
 * elsewhere, the launcher is taken to live while it keeps the copy fresh. */
static bool runs_elsewhere(const struct launch *launch)
{
    const struct launch_page *copy = &launch->page;
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    struct launch_page original;
    bool is_locked;
    char *path = memory_format("%s/%s", copy->buffer_folder, launch->name);
    bool is_here = strcmp(host, copy->host) == 0 &&
                   recording_read_page(path, LAUNCH_MAGIC, &original, sizeof original, &is_locked);
    free(path);
    const uint64_t patience = HEARTBEAT_PATIENCE_SECONDS * 1000000000ULL;
    return is_here ? is_locked
                   : clock_nanoseconds(CLOCK_REALTIME) - copy->heartbeat + patience < 2 * patience;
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
    page->buffer_folder[sizeof page->buffer_folder - 1] = '\0';
    page->capture_range[sizeof page->capture_range - 1] = '\0';
    launch->is_running |= whole && page->heartbeat && runs_elsewhere(launch);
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
    struct process *process = process_open(recording, name, NULL);
    if (!process)
        return NULL;
    if (!recording->is_wanted || recording->is_wanted(process, recording->wanted_context))
        ARRAY_PUSH(recording->processes, process);
    else
        process_free(process);
    return recording;
}

/* A launcher or process that was killed as it began has recorded nothing. */
static bool was_never_begun(const struct recording *recording, const char *name)
{
    char *path = memory_format("%s/%s", recording->path, name),
         *control = memory_format("%s/" CONTROL_FILE, path),
         *table = memory_format("%s/" TABLE_FILE, path);
    bool is_blank = file_has_suffix(name, LAUNCH_SUFFIX)
                        ? recording_page_is_blank(path)
                        : !packed_file_exists(table) && errno == ENOENT &&
                              (access(control, F_OK) != 0 || recording_page_is_blank(control));
    free(path);
    free(control);
    free(table);
    return is_blank;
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
            unreadable += !was_never_begun(recording, *name);
    }
    file_names_free(&names);
    return unreadable;
}

/* The folder's time moves in steps, so it hides a change that follows another closely. A listing
 * can be trusted only if it began a step after that time was first seen. */
static bool may_have_new_names(struct recording *recording)
{
    enum { FINE_STEP = 50 * 1000 * 1000, COARSE_STEP = 2000 * 1000 * 1000 };
    struct folder_stamp *stamp = &recording->stamp;
    struct stat status;
    /* Over NFS, to open it is what asks the server. */
    int folder = open(recording->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return true;
    bool is_known = fstat(folder, &status) == 0;
    close(folder);
    if (!is_known)
        return true;
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    if (memcmp(&status.st_mtim, &stamp->changed, sizeof stamp->changed) != 0)
        *stamp = (struct folder_stamp){.changed = status.st_mtim, .first_seen = now};
    bool was_listed = stamp->is_listed;
    stamp->is_listed = now - stamp->first_seen > (status.st_mtim.tv_nsec ? FINE_STEP : COARSE_STEP);
    return !was_listed;
}

static bool has_unread_names(const struct recording *recording)
{
    const void *known;
    MAP_EACH(known, &recording->known_names)
        if (!known)
            return true;
    return false;
}

void recording_refresh(struct recording *recording)
{
    ARRAY_EACH(launch, recording->launches)
        if ((*launch)->is_running)
            read_launch(recording, *launch);
    ARRAY_EACH(process, recording->processes)
        process_refresh(*process);
    if (recording_is_live(recording) && !may_have_new_names(recording) &&
        !has_unread_names(recording))
        return;
    add_new(recording, LAUNCH_SUFFIX, add_launch);
    add_new(recording, PROCESS_SUFFIX, add_process);
}

void recording_narrow(struct recording *recording, process_test *is_wanted, const void *context)
{
    size_t kept = 0;
    recording->is_wanted = is_wanted;
    recording->wanted_context = context;
    ARRAY_EACH(process, recording->processes) {
        if (is_wanted(*process, context))
            recording->processes.items[kept++] = *process;
        else
            process_free(*process);
    }
    recording->processes.count = kept;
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

static struct recording *open_trace(const char *path, struct error *error)
{
    struct scratch scratch;
    char *damage = NULL;
    struct recording *recording =
        scratch_make(&scratch, error) && atp_convert(path, scratch.path, &damage, error)
            ? open_folder(scratch.path, error)
            : NULL;
    if (!recording) {
        scratch_remove(&scratch);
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
    recording->scratch = scratch;
    recording->imported_into = scratch.path;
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
    scratch_remove(&recording->scratch);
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
