/* Finds a process's chunks in its segment files, in the order in which they began. */
#ifndef FORMAT_CHUNKS_H
#define FORMAT_CHUNKS_H

#include "format/process.h"

/* A mapping that its holder gives to chunk_unmap. `header` is NULL where there is none. */
struct chunk {
    const struct chunk_header *header;
    uint32_t size; /* of what is mapped, which a damaged header may overstate */
    bool is_copy;  /* it lies in memory of its own */
};

/* All zero is before the first chunk. */
struct chunk_place {
    uint32_t segment, offset;
};

/* NULL if the header is sound. */
const char *chunk_find_fault(const struct chunk_header *header, enum chunk_encoding encoding);

struct chunk chunk_map(struct process *process, struct chunk_place place);
/* The chunk at `place` or the first after it, if there is one yet. Moves `place` past it. */
struct chunk chunk_map_next(struct process *process, struct chunk_place *place);
/* Room for the plain copy of a packed one, with a size of 0; none if there are enough of those. */
struct chunk chunk_new_copy(void);
void chunk_unmap(struct chunk *chunk);
/* Of one that is mapped. They come back when they are read again. */
void chunk_give_pages_back(const struct chunk *chunk);
/* The bytes of all its segments, as they are stored. */
uint64_t chunks_size(const struct process *process);

/* Whether its thread has left it, so that it will get no more records. */
static inline bool chunk_is_finished(const struct chunk *chunk)
{
    /* Acquire, paired with the release in the recorder's leave_chunk. */
    return __atomic_load_n(&chunk->header->used, __ATOMIC_ACQUIRE) != 0;
}

#endif
