/* Compresses a finished segment, and gives back its records a block at a time. docs/format.md has
 * the encoding. Any thread may call these. */
#ifndef FORMAT_PACK_H
#define FORMAT_PACK_H

#include <stdbool.h>
#include <stddef.h>

#include "format/layout.h"

/* From one open file to another, which is empty. Nothing may write to the segment any more. False,
 * with errno, if it cannot be written, or is damaged and so best left as it is. */
bool segment_pack(int from, int to);

/* The bytes that block_unpack needs for it; 0 if its header cannot be right. */
size_t block_room(const struct block_header *block);
/* `packed` is what follows its header. False if that is damaged. */
bool block_unpack(const struct block_header *block, const void *packed, uint32_t *records);

#endif
