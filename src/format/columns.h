/* Lays a block's records out so that they compress well, and back. Records with the same head are
 * a group. Each word of a group is a column, and holds its differences from record to record.
 * Private to pack.c; docs/format.md has the layout. */
#ifndef FORMAT_COLUMNS_H
#define FORMAT_COLUMNS_H

#include <stdbool.h>
#include <stddef.h>

#include "format/layout.h"

enum {
    /* A block ends after an exit once it is this large, so that few calls span two. With a power
     * of two, the columns of a loop's calls would all fall into one set of the processor's cache.
     */
    BLOCK_SIZE = 63 << 10,
    BLOCK_LIMIT = 2 * BLOCK_SIZE + RECORD_SIZE_LIMIT,
    BLOCK_RECORD_LIMIT = 2 * BLOCK_SIZE / RECORD_TIMED_HEAD,
};

/* Where each part ends. They are unlike, so each is best compressed by itself. */
enum columns_part { PART_ORDER, PART_COLUMNS, PART_LOW_TIMES, PART_HIGH_TIMES, COLUMNS_PARTS };
size_t columns_end(const struct block_header *block, enum columns_part part);

/* Whether the header's counts can be right. */
bool columns_can_be(const struct block_header *block);
/* Of `block->size` bytes of sound records; it sets the other counts. The caller frees the result.
 */
void *columns_from_records(struct block_header *block, const uint32_t *records);
/* False if they do not fit the header. */
bool columns_to_records(const struct block_header *block, const void *columns, uint32_t *records);

static inline bool record_is_timed(uint32_t head)
{
    return head >> RECORD_KIND_SHIFT >= RECORD_FIRST_TIMED;
}

static inline bool record_is_exit(uint32_t head)
{
    return record_is_timed(head) && (head >> RECORD_KIND_SHIFT & 1);
}

#endif
