/* Whether memory can be read without a fault. Runtimes refuse wild pointers cleanly, so the
 * recorder asks before it follows any pointer of the program's. */
#ifndef RECORDER_READABLE_H
#define RECORDER_READABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* 4 KiB divides every page size that Linux uses. */
enum { READABLE_PAGE = 4096, READABLE_SLOTS = 256 };

/* The pages that one thread found readable, each by its last address. All zero is empty. */
struct readable_pages {
    uintptr_t last_address[READABLE_SLOTS];
};

/* How many of these bytes, from the first on, can be read. Asks the kernel about each page that
 * it has not seen; keeps errno. */
size_t readable_prefix(struct readable_pages *pages, uintptr_t address, size_t size);

/* True if the bytes lie in one page that is already known. `size` is 1 to READABLE_PAGE. */
static inline bool readable_known(const struct readable_pages *pages, uintptr_t address,
                                  size_t size)
{
    return pages->last_address[address / READABLE_PAGE % READABLE_SLOTS] ==
           ((address + size - 1) | (READABLE_PAGE - 1));
}

static inline bool readable(struct readable_pages *pages, uintptr_t address, size_t size)
{
    return readable_known(pages, address, size) || readable_prefix(pages, address, size) == size;
}

#endif
