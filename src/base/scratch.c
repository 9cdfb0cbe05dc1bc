#include "base/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum { TRIES = 16 };

/* A descriptor that holds the lock of one of this user's folders, or -1. */
static int lock_folder(const char *path)
{
    int opened = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (opened < 0)
        return -1;
    /* It must not take the place of a standard stream that is closed. */
    int folder = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(opened);
    struct stat status;
    if (folder < 0 || (flock(folder, LOCK_EX | LOCK_NB) == 0 && fstat(folder, &status) == 0 &&
                       status.st_uid == geteuid() && status.st_nlink))
        return folder;
    close(folder);
    return -1;
}

/* A daemon may still be making files in it. */
static void remove_folder(const char *path, int lock)
{
    struct error ignored;
    for (int try = 0; try < TRIES && !file_remove_tree(path, &ignored); try++)
        if (access(path, F_OK) != 0)
            break;
    close(lock);
}

static void sweep(const char *parent, const char *stem)
{
    DIR *folder = opendir(parent);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strlen(entry->d_name) != strlen(stem) + strlen("XXXXXX") ||
            strncmp(entry->d_name, stem, strlen(stem)) != 0)
            continue;
        char *path = memory_format("%s/%s", parent, entry->d_name);
        int lock = lock_folder(path);
        if (lock >= 0)
            remove_folder(path, lock);
        free(path);
    }
    if (folder)
        closedir(folder);
}

/* Until it is locked, another's sweep may take it. */
static bool make_locked(struct scratch *scratch, const char *parent, const char *stem)
{
    for (int try = 0; try < TRIES; try++) {
        char *path = memory_format("%s/%sXXXXXX", parent, stem);
        if (!mkdtemp(path)) {
            free(path);
            return false;
        }
        *scratch = (struct scratch){path, lock_folder(path)};
        /* A file system that has no locks is never swept either. */
        if (scratch->lock >= 0 || (errno != EWOULDBLOCK && access(path, F_OK) == 0))
            return true;
        free(path);
        *scratch = (struct scratch){0};
    }
    return false;
}

bool scratch_make(struct scratch *scratch, struct error *error)
{
    const char *chosen = file_temporary_folder();
    /* Hosts that share the folder may not see each other's locks. */
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    char *stem = memory_format("xputrace-scratch.%s.", host), *parent = realpath(chosen, NULL);
    *scratch = (struct scratch){0};
    if (parent)
        sweep(parent, stem);
    bool made = (parent && make_locked(scratch, parent, stem)) ||
                error_from_errno(error, "cannot make a recording in %s", chosen);
    free(parent);
    free(stem);
    return made;
}

void scratch_remove(struct scratch *scratch)
{
    if (scratch->path)
        remove_folder(scratch->path, scratch->lock);
    free(scratch->path);
    *scratch = (struct scratch){0};
}
