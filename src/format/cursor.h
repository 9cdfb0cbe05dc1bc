/* A place among a chunk's records, plain or packed. Private to the reader. */
#ifndef FORMAT_CURSOR_H
#define FORMAT_CURSOR_H

#include "format/chunks.h"

/* It sees a run of records: all of a plain chunk, or one block of a packed one, or a slice. */
struct cursor {
    const uint8_t *at, *end;
    uint64_t base_ticks;
    struct chunk chunk;
    uint32_t passed;     /* the chunk's bytes up to `end`, as it was written */
    uint32_t next_block; /* where that lies in the mapping */
    uint32_t sliced;     /* the bytes of that block that earlier runs had */
    bool takes_slices;   /* it spends time to save memory */
    uint32_t *block;     /* the run, if it was unpacked */
    /* It is a copy, for a look ahead, and the original still owns these. */
    bool borrows_chunk, borrows_block;
};

/* Takes over the chunk. In a packed one, its first run is empty. */
struct cursor cursor_at_start(struct chunk chunk);
struct cursor cursor_copy(const struct cursor *cursor);
void cursor_free(struct cursor *cursor);
/* At the end of a run. What the last one held is gone. Damage ends the chunk. */
void cursor_enter_block(struct cursor *cursor, struct process *process);

static inline bool cursor_has_block(const struct cursor *cursor)
{
    return cursor->next_block < cursor->chunk.size;
}

/* How many of the chunk's bytes, as it was written, lie before it. */
static inline uint32_t cursor_offset(const struct cursor *cursor)
{
    return cursor->passed - (uint32_t)(cursor->end - cursor->at);
}

/* The head of the record at the cursor, or 0 at the end of the run. */
static inline uint32_t cursor_head(const struct cursor *cursor)
{
    /* Acquire, paired with the release in the recorder's record_publish. */
    return cursor->end - cursor->at < RECORD_WORD
               ? 0
               : __atomic_load_n((const uint32_t *)cursor->at, __ATOMIC_ACQUIRE);
}

#endif
