#include "format/ahead.h"

#include "base/threads.h"
#include "format/pack.h"

/* With more, the reader could not keep up. */
enum { WORKER_LIMIT = 3 };

struct piece {
    struct block block;
    uint32_t offset; /* in the plain chunk */
};

struct ahead {
    struct chunk plain;
    ARRAY(struct piece) pieces;
    size_t taken;
    bool is_damaged;
    pthread_t workers[WORKER_LIMIT];
    unsigned worker_count;
};

static void *unpack_pieces(void *context)
{
    struct ahead *ahead = context;
    for (size_t i;
         (i = __atomic_fetch_add(&ahead->taken, 1, __ATOMIC_RELAXED)) < ahead->pieces.count;) {
        const struct piece *piece = &ahead->pieces.items[i];
        if (!block_unpack(&piece->block, (uint32_t *)((char *)ahead->plain.header + piece->offset)))
            __atomic_store_n(&ahead->is_damaged, true, __ATOMIC_RELAXED);
    }
    return NULL;
}

static void list_pieces(struct ahead *ahead, const struct chunk *packed)
{
    struct piece piece = {.offset = sizeof *packed->header};
    for (uint32_t at = piece.offset; at < packed->size; piece.offset += piece.block.header.size) {
        if ((ahead->is_damaged = !block_find(packed, &at, piece.offset, &piece.block)))
            return;
        ARRAY_PUSH(ahead->pieces, piece);
    }
    ahead->plain.size = piece.offset;
}

struct ahead *ahead_start(const struct chunk *chunk)
{
    if (!chunk->header || chunk->header->encoding != ENCODING_PACKED ||
        chunk->header->used < SEGMENT_SIZE / 2)
        return NULL;
    unsigned others = threads_cores() - 1;
    struct chunk plain = others ? chunk_new_copy() : (struct chunk){0};
    if (!plain.header)
        return NULL;
    struct chunk_header *header = (struct chunk_header *)plain.header;
    *header = *chunk->header;
    header->encoding = ENCODING_PLAIN;
    struct ahead *ahead = NEW(struct ahead);
    ahead->plain = plain;
    list_pieces(ahead, chunk);
    while (ahead->worker_count < others && ahead->worker_count < WORKER_LIMIT &&
           threads_start(&ahead->workers[ahead->worker_count], unpack_pieces, ahead))
        ahead->worker_count++;
    return ahead;
}

void ahead_finish(struct ahead *ahead, struct chunk *chunk)
{
    if (!ahead)
        return;
    unpack_pieces(ahead);
    while (ahead->worker_count)
        pthread_join(ahead->workers[--ahead->worker_count], NULL);
    chunk_unmap(ahead->is_damaged ? &ahead->plain : chunk);
    if (!ahead->is_damaged)
        *chunk = ahead->plain;
    ARRAY_FREE(ahead->pieces);
    free(ahead);
}
