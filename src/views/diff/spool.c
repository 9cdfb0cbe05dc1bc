#include "views/diff/spool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "views/temporary.h"

enum { BLOCK_WORDS = 511 };

struct spool_block {
    off_t next; /* of its strand */
    uint64_t words[BLOCK_WORDS];
};

static off_t reserve_block(struct spool *spool)
{
    if (!spool->size) {
        char *path = NULL;
        if ((spool->file = temporary_open(&path, &spool->failure)) >= 0)
            unlink(path);
        free(path);
    }
    spool->size += sizeof(struct spool_block);
    return spool->size - (off_t)sizeof(struct spool_block);
}

static void store_tail(struct spool *spool, struct strand *strand)
{
    if (!strand->stored++)
        strand->first = strand->next = reserve_block(spool);
    struct spool_block block = {.next = reserve_block(spool)};
    memcpy(block.words, strand->tail.items, sizeof block.words);
    errno = ENOSPC; /* of a short write */
    if (!spool->failure.message[0] &&
        pwrite(spool->file, &block, sizeof block, strand->next) != sizeof block)
        error_from_errno(&spool->failure, "cannot write a temporary file");
    strand->next = block.next;
    strand->tail.count = 0;
}

void strand_add(struct spool *spool, struct strand *strand, uint64_t word)
{
    if (strand->tail.count == BLOCK_WORDS)
        store_tail(spool, strand);
    ARRAY_PUSH(strand->tail, word);
}

static bool load_head(struct spool *spool, struct strand *strand)
{
    if (spool->failure.message[0])
        return false;
    struct spool_block *head =
        strand->head ? strand->head : (strand->head = NEW(struct spool_block));
    if (pread(spool->file, head, sizeof *head, strand->first) != sizeof *head)
        return error_from_errno(&spool->failure, "cannot read a temporary file");
    strand->first = head->next;
    strand->stored--;
    strand->head_left = BLOCK_WORDS;
    return true;
}

bool strand_take(struct spool *spool, struct strand *strand, uint64_t *word)
{
    if (!strand->head_left && strand->stored && !load_head(spool, strand))
        return false;
    if (strand->head_left)
        *word = strand->head->words[BLOCK_WORDS - strand->head_left--];
    else if (strand->tail_read < strand->tail.count)
        *word = strand->tail.items[strand->tail_read++];
    else
        return false;
    return true;
}

void strand_free(struct strand *strand)
{
    ARRAY_FREE(strand->tail);
    free(strand->head);
}

void spool_free(struct spool *spool)
{
    if (spool->size && spool->file >= 0)
        close(spool->file);
}
