/* Hands what a view has to write to a second thread, in order, where a library takes about as long
 * over it as the replay does. For a short output, or on one core, no thread is started. */
#ifndef VIEWS_EXPORT_CONVEYOR_H
#define VIEWS_EXPORT_CONVEYOR_H

#include <stddef.h>

/* Is given each item, on either thread, but on one at a time. */
typedef void conveyor_worker(void *context, void *item);

struct conveyor;

struct conveyor *conveyor_new(conveyor_worker *work, void *context);
/* Room for the next item, which the caller fills in before it calls any of these again. */
void *conveyor_add(struct conveyor *conveyor, size_t size);
/* Returns when all items are done. Until the next is added, what the worker uses is the caller's.
 */
void conveyor_drain(struct conveyor *conveyor);
/* Items that were not drained may stay undone. */
void conveyor_free(struct conveyor *conveyor);

#endif
