#include "cli/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "format/recording.h"

enum { LOCK_TRIES = 1000, LOCK_PAUSE_MICROSECONDS = 2000 };

static bool write_format_file(const char *folder, struct error *error)
{
    char *path = memory_format("%s/" FORMAT_FILE, folder);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = (file >= 0 && dprintf(file, FORMAT_TITLE " %d\n", FORMAT_VERSION) > 0) ||
                   error_from_errno(error, "cannot write %s", path);
    if (file >= 0)
        close(file);
    if (file >= 0 && !written)
        unlink(path);
    free(path);
    return written;
}

enum content { NOTHING, FINISHED, LIVE, OWN_JOB, FOREIGN };

static enum content look_at(const char *path, const char *job)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return NOTHING;
    if (!S_ISDIR(status.st_mode))
        return FOREIGN;
    if (!recording_exists(path)) {
        file_names names = file_list(path, "");
        enum content content = names.count ? FOREIGN : NOTHING;
        file_names_free(&names);
        return content;
    }
    struct error ignored;
    struct recording *recording = recording_open(path, &ignored);
    enum content content = recording && recording_is_live(recording) ? LIVE : FINISHED;
    if (recording && *job && recording->launches.count &&
        strcmp(recording->launches.items[0]->page.job, job) == 0)
        content = OWN_JOB;
    recording_close(recording);
    return content;
}

static bool is_launch_file(const char *path)
{
    struct launch_page page;
    bool is_locked;
    return recording_read_page(path, LAUNCH_MAGIC, &page, sizeof page, &is_locked);
}

#define DIGITS "+([0-9])"
#define OWN_FILES "@(" FORMAT_FILE "|+([a-z-]).+([0-9a-f])" SCHEMA_SUFFIX ")"
#define OWN_PROCESS_FOLDERS "*." DIGITS "." DIGITS ".*" PROCESS_SUFFIX
#define OWN_PROCESS_FILES "@(" CONTROL_FILE "|" TABLE_FILE "|schema|" DIGITS SEGMENT_SUFFIX ")"

/* The user may have put files of their own into a recording. */
static bool holds_only(const char *folder, const char *pattern, struct error *error)
{
    file_names names = file_list(folder, "");
    bool only = true;
    ARRAY_EACH(name, names) {
        char *path = memory_format("%s/%s", folder, *name);
        if (fnmatch(OWN_PROCESS_FOLDERS, *name, FNM_EXTMATCH) == 0)
            only &= holds_only(path, OWN_PROCESS_FILES, error);
        else if (fnmatch(pattern, *name, FNM_EXTMATCH) != 0 && !is_launch_file(path))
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
    enum content content = look_at(old, "");
    bool done =
        (content == NOTHING || content == FINISHED ||
         error_set(error, "%s is in the way, and is no finished recording; move it", old)) &&
        (content == NOTHING ||
         (holds_only(old, OWN_FILES, error) && file_remove_tree(old, error))) &&
        (rename(path, old) == 0 || error_from_errno(error, "cannot rename %s to %s", path, old));
    free(old);
    return done;
}

static bool make_ready(const char *path, const char *job, struct error *error)
{
    enum content content = look_at(path, job);
    if (content == OWN_JOB)
        return true;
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
    return write_format_file(path, error);
}

char *folder_prepare(const char *path, const char *job, int *lock, struct error *error)
{
    /* Through a link, it is the folder behind that is set aside. */
    char *real = realpath(path, NULL), *parent = memory_string(real ? real : path);
    /* The lock is on the parent, since the folder itself may be renamed. */
    *lock = open(dirname(parent), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* A launcher holds it for a moment. One who holds it longer is somebody else, such as flock(1).
     */
    for (int tries = 0;
         tries < LOCK_TRIES && flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
         tries++)
        usleep(LOCK_PAUSE_MICROSECONDS);
    char *ready = NULL;
    if (make_ready(real ? real : path, job, error) && !(ready = realpath(real ? real : path, NULL)))
        error_from_errno(error, "cannot find %s", path);
    free(parent);
    free(real);
    return ready;
}

char *folder_make_temporary(const char *program, struct error *error)
{
    const char *parent = getenv("TMPDIR"), *slash = strrchr(program, '/'),
               *name = slash ? slash + 1 : program;
    parent = parent && *parent ? parent : P_tmpdir;
    /* Only so much of the name as needs no quotes in the commands that `run` suggests. */
    int length =
        (int)strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    char *path = memory_format("%s/xputrace-%.*s.XXXXXX", parent, length < 32 ? length : 32, name),
         *ready = NULL;
    if (!mkdtemp(path))
        error_from_errno(error, "cannot make a recording in %s", parent);
    else if (write_format_file(path, error) && !(ready = realpath(path, NULL)))
        error_from_errno(error, "cannot find %s", path);
    free(path);
    return ready;
}
