/* Many sequences of words, each written once and then read once. All but a block of each lies in a
 * nameless temporary file, so memory does not grow with their lengths. All zero is an empty one. */
#ifndef VIEWS_DIFF_SPOOL_H
#define VIEWS_DIFF_SPOOL_H

#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

struct spool {
    int file;
    off_t size;           /* 0 until it has a file */
    struct error failure; /* after one, what is read is not whole */
};

struct strand {
    ARRAY(uint64_t) tail; /* the last words */
    uint64_t stored;      /* blocks in the file, not yet read */
    off_t first, next;    /* where the first of those lies, and where one more would go */
    struct spool_block *head;
    size_t head_left, tail_read;
};

void strand_add(struct spool *spool, struct strand *strand, uint64_t word);
/* False at its end. */
bool strand_take(struct spool *spool, struct strand *strand, uint64_t *word);
void strand_free(struct strand *strand);
void spool_free(struct spool *spool);

#endif
