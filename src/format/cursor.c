#include "format/cursor.h"

#include "format/columns.h"
#include "format/pack.h"

enum { SLICE_SIZE = BLOCK_SIZE / 4 + 1024 };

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

/* Of whole records. Like a block, it ends after an exit if it can. */
static uint32_t measure_slice(const uint32_t *records, uint32_t left)
{
    uint32_t size = 0;
    for (bool follows_exit = false; size < left && (size < SLICE_SIZE || !follows_exit);) {
        uint32_t head = records[size / RECORD_WORD];
        size += record_size(head);
        follows_exit = record_is_exit(head);
    }
    return size;
}

/* Keeps the next slice of the block that was just unpacked, and returns its size. */
static uint32_t keep_slice(struct cursor *cursor, uint32_t block_size)
{
    uint32_t *whole = cursor->block, *start = whole + cursor->sliced / RECORD_WORD;
    uint32_t size = measure_slice(start, block_size - cursor->sliced);
    cursor->block = memory_copy(start, size);
    free(whole);
    cursor->sliced = cursor->sliced + size < block_size ? cursor->sliced + size : 0;
    chunk_give_pages_back(&cursor->chunk);
    return size;
}

static bool unpack(struct cursor *cursor)
{
    struct block block;
    uint32_t after = cursor->next_block;
    if (!block_find(&cursor->chunk, &after, cursor->passed - cursor->sliced, &block))
        return false;
    if (!cursor->borrows_block)
        free(cursor->block);
    cursor->block = memory_resize(NULL, block.header.size, 1);
    cursor->borrows_block = false;
    cursor->at = cursor->end = (const uint8_t *)cursor->block;
    if (!block_unpack(&block, cursor->block))
        return false;
    uint32_t size =
        cursor->takes_slices ? keep_slice(cursor, block.header.size) : block.header.size;
    cursor->at = (const uint8_t *)cursor->block;
    cursor->end = cursor->at + size;
    cursor->passed += size;
    if (!cursor->sliced)
        cursor->next_block = after;
    return true;
}

void cursor_enter_block(struct cursor *cursor, struct process *process)
{
    if (unpack(cursor))
        return;
    process_note_damage(process, "a block is damaged; the rest of its chunk is left out");
    cursor->next_block = cursor->chunk.size;
}
