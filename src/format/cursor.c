#include "format/cursor.h"

#include "format/pack.h"

struct cursor cursor_at_start(struct chunk chunk)
{
    const uint8_t *start = (const uint8_t *)chunk.header;
    bool is_packed = chunk.header->encoding == ENCODING_PACKED;
    uint32_t passed = is_packed ? sizeof *chunk.header : chunk.size;
    return (struct cursor){.at = start + sizeof *chunk.header,
                           .end = start + passed,
                           .base_ticks = chunk.header->begin.ticks,
                           .chunk = chunk,
                           .passed = passed,
                           .next_block = passed};
}

struct cursor cursor_copy(const struct cursor *cursor)
{
    struct cursor copy = *cursor;
    copy.borrows_chunk = copy.borrows_block = true;
    return copy;
}

void cursor_free(struct cursor *cursor)
{
    if (!cursor->borrows_chunk)
        chunk_unmap(&cursor->chunk);
    if (!cursor->borrows_block)
        free(cursor->block);
    *cursor = (struct cursor){0};
}

static bool unpack(struct cursor *cursor)
{
    struct block block;
    if (!block_find(&cursor->chunk, &cursor->next_block, cursor->passed, &block))
        return false;
    if (!cursor->borrows_block)
        free(cursor->block);
    cursor->block = memory_resize(NULL, block.header.size, 1);
    cursor->borrows_block = false;
    cursor->at = cursor->end = (const uint8_t *)cursor->block;
    if (!block_unpack(&block, cursor->block))
        return false;
    cursor->end += block.header.size;
    cursor->passed += block.header.size;
    return true;
}

void cursor_enter_block(struct cursor *cursor, struct process *process)
{
    if (unpack(cursor))
        return;
    process_note_damage(process, "a block is damaged; the rest of its chunk is left out");
    cursor->next_block = cursor->chunk.size;
}
