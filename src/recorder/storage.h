/* The recorder's memory and files. It never holds a descriptor, since programs close them all,
 * and never uses malloc, which belongs to the program and its leak checkers. */
#ifndef RECORDER_STORAGE_H
#define RECORDER_STORAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

/* All return NULL or false, with errno, on failure. */

/* Zeroed pages. */
void *storage_pages(size_t size);
/* Pages that read as zero again in the child of a fork, which is how the recorder notices one. */
void *storage_pages_until_fork(size_t size);

/* Small zeroed blocks that are never freed. The caller serialises the use of one arena. */
struct arena {
    char *next;
    size_t left;
};
void *arena_allocate(struct arena *arena, size_t size);

/* Makes the file if need be, reserves this part of it on the disk, and maps that part. */
void *storage_map_new(const char *path, size_t offset, size_t size);
/* The same in two steps, of which only the first needs the process's lock. It gives -1 on failure.
 * The second closes the file, and leaves it to the caller to remove it on failure. */
int storage_open(const char *path, size_t offset, size_t size);
void *storage_map_opened(int file, size_t size);
/* The same for a whole new file, on which an flock then stays until the process ends. */
void *storage_map_locked(const char *path, size_t size);
void *storage_map_existing(const char *path, size_t size);
/* Writes all the parts at this offset, making the file if need be. */
bool storage_write(const char *path, size_t offset, const struct iovec *parts, int count);

#endif
