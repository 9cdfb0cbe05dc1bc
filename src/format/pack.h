/* Compresses a finished segment, and gives back its records a block at a time. docs/format.md has
 * the encoding. Any thread may call these. */
#ifndef FORMAT_PACK_H
#define FORMAT_PACK_H

#include "format/chunks.h"

/* From one open file to another, which is empty. Nothing may write to the segment any more. False,
 * with errno, if it cannot be written, or is damaged and so best left as it is. */
bool segment_pack(int from, int to);

struct block {
    struct block_header header;
    const void *frame;
};

/* The block at this place of a packed chunk, which it then moves on. `passed` of the chunk's plain
 * bytes lie before it. Both return false if it is damaged. */
bool block_find(const struct chunk *chunk, uint32_t *place, uint32_t passed, struct block *block);
bool block_unpack(const struct block *block, uint32_t *records);

#endif
