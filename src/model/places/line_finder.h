/* Fills a store with what the stacks of recorded processes stand for, from the files on the disk.
 * Each address is looked up once, whatever the number of processes. */
#ifndef MODEL_PLACES_LINE_FINDER_H
#define MODEL_PLACES_LINE_FINDER_H

#include "format/process.h"
#include "symbols/store.h"

/* All zero is a new one. */
struct line_finder {
    struct store store;
    struct map wishes; /* by stored file */
};

/* Notes what the entries of its table after the first `*seen` need, and moves that count on. */
void line_finder_note(struct line_finder *finder, struct process *process, size_t *seen);
/* Looks up all that has been noted. False if there was nothing new. */
bool line_finder_run(struct line_finder *finder);
void line_finder_free(struct line_finder *finder);

#endif
