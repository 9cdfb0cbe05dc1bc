#include "format/ahead.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "format/pack.h"

struct ahead {
    pthread_t thread;
    struct chunk packed, plain;
};

static void *unpack_chunk(void *context)
{
    struct ahead *ahead = context;
    struct chunk_header *header = (struct chunk_header *)ahead->plain.header;
    *header = *ahead->packed.header;
    header->encoding = ENCODING_PLAIN;
    uint32_t size = sizeof *header;
    for (uint32_t at = sizeof *header; at < ahead->packed.size;) {
        struct block block;
        if (!block_find(&ahead->packed, &at, size, &block) ||
            !block_unpack(&block, (uint32_t *)((char *)header + size)))
            return NULL;
        size += block.header.size;
    }
    ahead->plain.size = size;
    return NULL;
}

static bool has_other_core(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) > 1;
}

struct ahead *ahead_start(const struct chunk *chunk)
{
    if (!chunk->header || chunk->header->encoding != ENCODING_PACKED ||
        chunk->header->used < SEGMENT_SIZE / 2 || !has_other_core())
        return NULL;
    struct chunk plain = chunk_new_copy(chunk->header->size);
    if (!plain.header)
        return NULL;
    struct ahead *ahead = NEW(struct ahead);
    *ahead = (struct ahead){.packed = *chunk, .plain = plain};
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    bool has_started = pthread_create(&ahead->thread, NULL, unpack_chunk, ahead) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (has_started)
        return ahead;
    chunk_unmap(&plain);
    free(ahead);
    return NULL;
}

void ahead_finish(struct ahead *ahead, struct chunk *chunk)
{
    if (!ahead)
        return;
    pthread_join(ahead->thread, NULL);
    chunk_unmap(ahead->plain.size ? chunk : &ahead->plain);
    if (ahead->plain.header)
        *chunk = ahead->plain;
    free(ahead);
}
