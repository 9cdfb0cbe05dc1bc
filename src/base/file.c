#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int file_open(const char *path, size_t *size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return -1;
    struct stat status = {0};
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(file);
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return -1;
    }
    *size = status.st_size;
    return file;
}

int file_create(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
}

size_t file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

char *file_read(const char *path, size_t limit, size_t *size, struct error *error)
{
    size_t expected;
    int file = file_open(path, &expected);
    if (file < 0) {
        error_from_errno(error, "cannot read %s", path);
        return NULL;
    }
    char *text = expected <= limit ? memory_zeroed(expected + 1, 1) : NULL;
    ssize_t got = text ? read(file, text, expected) : 0;
    if (!text) {
        error_set(error, "%s is larger than the limit of %zu MiB", path, limit >> 20);
    } else if (got < 0) {
        error_from_errno(error, "cannot read %s", path);
        free(text);
        text = NULL;
    } else if (size) {
        *size = got;
    }
    close(file);
    return text;
}

bool file_publish(const char *draft, const char *path, bool is_whole)
{
    if (is_whole && rename(draft, path) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

const char *file_temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : P_tmpdir;
}

bool file_has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    return length >= tail && strcmp(name + length - tail, suffix) == 0;
}

static bool is_listed(const char *name, const char *suffix)
{
    return strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && file_has_suffix(name, suffix);
}

file_names file_list(const char *folder, const char *suffix)
{
    file_names names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (is_listed(entries[i]->d_name, suffix))
            ARRAY_PUSH(names, memory_string(entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

void file_names_free(file_names *names)
{
    ARRAY_EACH(name, *names)
        free(*name);
    ARRAY_FREE(*names);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

bool file_remove_tree(const char *folder, struct error *error)
{
    enum { OPEN_FOLDERS = 8 };
    return nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 ||
           error_from_errno(error, "cannot remove %s", folder);
}

char *file_read_text(const char *path, size_t limit, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    size_t size = 0, mark = strlen(byte_order_mark);
    char *text = file_read(path, limit, &size, error);
    if (text && strlen(text) != size) {
        error_set(error, "%s is not UTF-8 text: it has zero bytes, as UTF-16 does", path);
        free(text);
        return NULL;
    }
    if (text && strncmp(text, byte_order_mark, mark) == 0)
        memmove(text, text + mark, size - mark + 1);
    /* Old Macintosh line ends; those of Windows count as a blank and a line end. */
    for (char *at = text; at && (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    return text;
}
