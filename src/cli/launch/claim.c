#include "cli/launch/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "format/clock.h"

/* For a holder on another host, of whom nobody can tell whether it was killed. */
static const uint64_t patience = 60 * 1000000000ULL;

enum { TEXT_SIZE = 128 };

void claim_init(struct claim *claim, const char *folder)
{
    char *parent = memory_string(folder), *name = memory_string(folder);
    /* Beside the folder, since that may be renamed. */
    *claim = (struct claim){
        .beside = memory_format("%s/.%s" CLAIM_SUFFIX, dirname(parent), basename(name)),
        .inside = memory_format("%s/" CLAIM_SUFFIX, folder)};
    free(parent);
    free(name);
}

/* Names the running kernel and its pid namespace, within which a pid means one process. */
static char *name_pids(void)
{
    char boot[TEXT_SIZE / 2] = "";
    struct stat space = {0};
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    bool is_known = file && fgets(boot, sizeof boot, file) && !stat("/proc/self/ns/pid", &space);
    if (file)
        fclose(file);
    return is_known ? memory_format("%s%lu\n", boot, space.st_ino) : NULL;
}

static bool has_dead_holder(int file, const char *pids)
{
    char text[TEXT_SIZE] = "";
    if (!pids || read(file, text, sizeof text - 1) <= 0 || strncmp(text, pids, strlen(pids)) != 0)
        return false;
    /* Unlike kill, this fails for a zombie too. */
    char *path = memory_format("/proc/%ld/cwd", strtol(text + strlen(pids), NULL, 10));
    bool is_dead = access(path, F_OK) != 0 && errno == ENOENT;
    free(path);
    return is_dead;
}

static bool is_overdue(struct claim *claim, const struct stat *status)
{
    uint64_t rival = hash_mix(status->st_ino, status->st_mtim.tv_nsec),
             now = clock_nanoseconds(CLOCK_MONOTONIC);
    if (rival != claim->rival)
        claim->rival_since = now;
    claim->rival = rival;
    return now - claim->rival_since > patience;
}

/* Of two who find it abandoned, the later must not remove the new claim of the earlier. */
static void remove_if_abandoned(struct claim *claim, const char *path, const char *pids)
{
    struct stat seen = {0}, now;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if ((file >= 0 ? fstat(file, &seen) : lstat(path, &seen)) == 0 &&
        (has_dead_holder(file, pids) || is_overdue(claim, &seen)) &&
        (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && lstat(path, &now) == 0 &&
        now.st_ino == seen.st_ino && unlink(path) != 0 && errno != ENOENT)
        claim->is_stuck = true;
    if (file >= 0)
        close(file);
}

bool claim_try(struct claim *claim)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    char *pids = name_pids();
    const char *path = claim->beside;
    int file = open(path, flags, 0600);
    if (file < 0 && errno != EEXIST)
        file = open(path = claim->inside, flags, 0600);
    bool is_taken = file < 0 && errno == EEXIST;
    if (is_taken) {
        remove_if_abandoned(claim, path, pids);
    } else if (file >= 0) {
        dprintf(file, "%s%d\n", pids ? pids : "", getpid());
        close(file);
        claim->held = path;
    }
    free(pids);
    return !is_taken || claim->is_stuck;
}

void claim_free(struct claim *claim)
{
    if (claim->held)
        unlink(claim->held);
    free(claim->beside);
    free(claim->inside);
    *claim = (struct claim){0};
}
