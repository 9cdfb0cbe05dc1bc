#include "cli/launch/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/launch/window.h"
#include "cli/read/cache.h"
#include "format/recording.h"

enum { FIRST_PAUSE_MICROSECONDS = 1000, LONGEST_PAUSE_MICROSECONDS = 250 * 1000 };

bool folder_mark(const char *folder, struct error *error)
{
    char *path = memory_format("%s/" FORMAT_FILE, folder);
    int file = file_create(path);
    bool written = (file >= 0 && dprintf(file, FORMAT_TITLE " %d\n", FORMAT_VERSION) > 0) ||
                   error_from_errno(error, "cannot write %s", path);
    if (file >= 0)
        close(file);
    if (file >= 0 && !written)
        unlink(path);
    free(path);
    return written;
}

static bool read_launch(const char *folder, const char *name, struct launch_page *page,
                        bool *is_locked)
{
    char *path = memory_format("%s/%s", folder, name);
    bool is_whole = recording_read_page(path, LAUNCH_MAGIC, page, sizeof *page, is_locked);
    free(path);
    return is_whole;
}

/* All its launches are of one job, so that one tells. Each of a thousand ranks asks. */
static bool is_of_job(const char *path, const char *job)
{
    struct launch_page page;
    bool is_found = false, is_locked;
    DIR *folder = *job ? opendir(path) : NULL;
    for (const struct dirent *entry; folder && !is_found && (entry = readdir(folder));)
        is_found = file_has_suffix(entry->d_name, LAUNCH_SUFFIX) &&
                   read_launch(path, entry->d_name, &page, &is_locked);
    if (folder)
        closedir(folder);
    return is_found && strncmp(page.job, job, sizeof page.job) == 0 && recording_exists(path);
}

/* A launcher goes on working in the folder for a moment after its program has ended. */
static bool is_live(const char *path)
{
    struct error ignored;
    struct recording *recording = recording_open(path, &ignored);
    if (!recording)
        return false;
    struct launch_page page;
    bool is_locked = recording_is_live(recording);
    ARRAY_EACH(launch, recording->launches)
        if (!is_locked)
            read_launch(path, (*launch)->name, &page, &is_locked);
    recording_close(recording);
    return is_locked;
}

static bool is_blank(const char *folder, const char *name)
{
    char *path = memory_format("%s/%s", folder, name);
    bool is = recording_page_is_blank(path);
    free(path);
    return is;
}

static bool is_empty(const char *folder)
{
    file_names names = file_list(folder, "");
    bool is = true;
    ARRAY_EACH(name, names)
        is &= strcmp(*name, CLAIM_SUFFIX) == 0 ||
              (strcmp(*name, FORMAT_FILE) == 0 && is_blank(folder, *name));
    file_names_free(&names);
    return is;
}

enum content { NOTHING, FINISHED, LIVE, FOREIGN };

static enum content look_at(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return NOTHING;
    if (!S_ISDIR(status.st_mode))
        return FOREIGN;
    if (!recording_exists(path))
        return is_empty(path) ? NOTHING : FOREIGN;
    return is_live(path) ? LIVE : FINISHED;
}

#define DIGITS "+([0-9])"
#define OR_PACKED "?(" PACKED_SUFFIX ")"
#define OR_DRAFT "?(" DRAFT_SUFFIX ")"
#define OWN_LAUNCHES "*." DIGITS "." DIGITS LAUNCH_SUFFIX
#define OWN_SCHEMAS "+([a-z_-]).+([0-9a-f])" SCHEMA_SUFFIX OR_PACKED
#define BESIDE_LAUNCH                                                      \
    "@(." DIGITS ".spare|" PAUSE_SUFFIX "|" RESUME_SUFFIX "|" DRAFT_SUFFIX \
    "|" LINES_SUFFIX OR_DRAFT ")"
#define OWN_FILES \
    "@(" FORMAT_FILE "|" CLAIM_SUFFIX "|" OWN_SCHEMAS "|" OWN_LAUNCHES BESIDE_LAUNCH ")"
#define OWN_PROCESS_FOLDERS "*." DIGITS "." DIGITS ".*" PROCESS_SUFFIX
#define OWN_SEGMENTS DIGITS "@(" SEGMENT_SUFFIX "|" PACKED_SUFFIX ")"
#define OWN_PROCESS_FILES \
    "@(" CONTROL_FILE "|schema|" CACHE_FILE "|" TABLE_FILE OR_PACKED "|" OWN_SEGMENTS ")" OR_DRAFT

bool folder_names_schema(const char *name)
{
    return fnmatch(OWN_SCHEMAS, name, FNM_EXTMATCH) == 0;
}

static bool is_launch_file(const char *folder, const char *name)
{
    struct launch_page page;
    bool is_locked;
    return read_launch(folder, name, &page, &is_locked) ||
           (fnmatch(OWN_LAUNCHES, name, FNM_EXTMATCH) == 0 && is_blank(folder, name));
}

/* The user may have put files of their own into a recording. */
static bool holds_only(const char *folder, const char *pattern, struct error *error)
{
    file_names names = file_list(folder, "");
    bool only = true;
    ARRAY_EACH(name, names) {
        char *path = memory_format("%s/%s", folder, *name);
        if (fnmatch(OWN_PROCESS_FOLDERS, *name, FNM_EXTMATCH) == 0)
            only &= holds_only(path, OWN_PROCESS_FILES, error);
        else if (fnmatch(pattern, *name, FNM_EXTMATCH) != 0 && !is_launch_file(folder, *name))
            only = error_set(error,
                             "an old recording is in the way, and has a file of yours, %s; move it",
                             path);
        free(path);
    }
    file_names_free(&names);
    return only;
}

static bool set_aside(const char *path, struct error *error)
{
    char *old = memory_format("%s.old", path);
    enum content content = look_at(old);
    bool done =
        (content == NOTHING || content == FINISHED ||
         error_set(error, "%s is in the way, and is no finished recording; move it", old)) &&
        (content == NOTHING ||
         (holds_only(old, OWN_FILES, error) && file_remove_tree(old, error))) &&
        (rename(path, old) == 0 || error_from_errno(error, "cannot rename %s to %s", path, old));
    free(old);
    return done;
}

static bool make_new(const char *path, struct error *error)
{
    enum content content = look_at(path);
    if (content == LIVE)
        return error_set(
            error, "%s is still being recorded into; choose another path, or join it with --job",
            path);
    if (content == FOREIGN)
        return error_set(
            error, "%s is neither a recording nor an empty folder; choose another path", path);
    if (content == FINISHED && !set_aside(path, error))
        return false;
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return error_from_errno(error, "cannot make the folder %s", path);
    /* It may have been there. In another user's folder, the files' own modes must do. */
    chmod(path, 0700);
    return folder_mark(path, error);
}

/* The first rank to come makes the recording. The others need no claim to join it. */
static bool make_or_join(const char *path, const char *job, struct claim *claim,
                         struct error *error)
{
    claim_init(claim, path);
    for (unsigned pause = FIRST_PAUSE_MICROSECONDS; !is_of_job(path, job);
         pause *= pause < LONGEST_PAUSE_MICROSECONDS ? 2 : 1) {
        if (claim_try(claim))
            return is_of_job(path, job) || make_new(path, error);
        usleep(pause);
    }
    return true;
}

char *folder_prepare(const char *path, const char *job, struct claim *claim, struct error *error)
{
    /* Through a link, it is the folder behind that is set aside. */
    char *real = realpath(path, NULL), *ready = NULL;
    const char *folder = real ? real : path;
    if (make_or_join(folder, job, claim, error) && !(ready = realpath(folder, NULL)))
        error_from_errno(error, "cannot find %s", path);
    free(real);
    return ready;
}

char *folder_make_temporary(const char *parent, const char *program, struct error *error)
{
    const char *slash = strrchr(program, '/'), *name = slash ? slash + 1 : program;
    /* Only so much of the name as needs no quotes in the commands that `run` suggests. */
    int length =
        (int)strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    char *path = memory_format("%s/xputrace-%.*s.XXXXXX", parent, length < 32 ? length : 32, name),
         *ready = NULL;
    if (!mkdtemp(path))
        error_from_errno(error, "cannot make a recording in %s", parent);
    else if (folder_mark(path, error) && !(ready = realpath(path, NULL)))
        error_from_errno(error, "cannot find %s", path);
    free(path);
    return ready;
}
