#include "recorder/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not by libc's mmap, which ThreadSanitizer takes for a write that no lock orders, unless it sees
 * the recorder's own atomics too. */
static void *map(int file, size_t offset, size_t size)
{
    int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
#ifdef __SANITIZE_THREAD__
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, (off_t)offset);
#else
    void *pages =
        (void *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, flags, file, offset);
#endif
    return pages == MAP_FAILED ? NULL : pages;
}

void *storage_pages(size_t size)
{
    return map(-1, 0, size);
}

void *storage_pages_until_fork(size_t size)
{
    void *pages = storage_pages(size);
    if (pages && madvise(pages, size, MADV_WIPEONFORK) != 0) {
        munmap(pages, size);
        return NULL;
    }
    return pages;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    enum { ALIGNMENT = 16, BLOCK_SIZE = 64 << 10 };
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size >= BLOCK_SIZE)
        return storage_pages(size);
    if (size > arena->left) {
        char *block = storage_pages(BLOCK_SIZE);
        if (!block)
            return NULL;
        *arena = (struct arena){block, BLOCK_SIZE};
    }
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

static void close_keeping_errno(int file)
{
    int saved = errno;
    close(file);
    errno = saved;
}

/* Growing a file past RLIMIT_FSIZE raises SIGXFSZ, which would kill the program. */
int storage_open(const char *path, size_t offset, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + size > limit.rlim_cur) {
        errno = EFBIG;
        return -1;
    }
    /* If the program has closed a standard stream and still writes to it, that must not land here.
     * A descriptor that takes no writes fills each such gap for the moment. */
    int gaps[STDERR_FILENO + 2], count = 0;
    while ((gaps[count] = open("/", O_PATH | O_CLOEXEC)) >= 0 && gaps[count] <= STDERR_FILENO &&
           count <= STDERR_FILENO)
        count++;
    close(gaps[count]);
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    /* Whatever the program's umask is. */
    if (file >= 0 && !offset)
        fchmod(file, 0600);
    while (count--)
        close_keeping_errno(gaps[count]);
    return file;
}

/* A reservation that fails may keep what it got: the last room on the program's disk. */
static void give_back(const char *path, int file, size_t offset)
{
    int cause = errno;
    if (offset ? ftruncate(file, (off_t)offset) == 0 : unlink(path) == 0)
        errno = cause;
}

/* Reserved first, so that a full disk is an error here and not SIGBUS at a later store. */
static void *reserve_and_map(int file, size_t offset, size_t size)
{
    while ((errno = posix_fallocate(file, (off_t)offset, (off_t)size)) == EINTR)
        continue;
    return errno ? NULL : map(file, offset, size);
}

void *storage_map_opened(int file, size_t size)
{
    void *pages = reserve_and_map(file, 0, size);
    close_keeping_errno(file);
    return pages;
}

static void *open_and_map(const char *path, size_t offset, size_t size, bool locked)
{
    int file = storage_open(path, offset, size);
    if (file < 0)
        return NULL;
    /* A mapping keeps the open file, and with it the lock, after the descriptor is closed. */
    if (locked)
        flock(file, LOCK_EX);
    void *pages = reserve_and_map(file, offset, size);
    if (!pages)
        give_back(path, file, offset);
    close_keeping_errno(file);
    return pages;
}

void *storage_map_new(const char *path, size_t offset, size_t size)
{
    return open_and_map(path, offset, size, false);
}

void *storage_map_locked(const char *path, size_t size)
{
    void *pages = open_and_map(path, 0, size, true);
    if (pages)
        madvise(pages, size, MADV_DONTFORK);
    return pages;
}

void *storage_map_existing(const char *path, size_t size)
{
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    void *pages = lseek(file, 0, SEEK_END) >= (off_t)size ? map(file, 0, size) : NULL;
    close_keeping_errno(file);
    return pages;
}

bool storage_write(const char *path, size_t offset, const struct iovec *parts, int count)
{
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += parts[i].iov_len;
    int file = storage_open(path, offset, size);
    if (file < 0)
        return false;
    errno = ENOSPC; /* the cause of a short write, which sets none */
    /* Not libc's pwritev, at which AddressSanitizer would judge the program's bytes. */
    bool written = syscall(SYS_pwritev, file, parts, count, offset, 0) == (ssize_t)size;
    /* What was written in part must not be read as the start of a later entry. */
    if (!written && ftruncate(file, (off_t)offset) != 0)
        errno = EIO;
    close_keeping_errno(file);
    return written;
}
