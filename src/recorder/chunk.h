/* Takes chunks from the process's segments, and closes them. */
#ifndef RECORDER_CHUNK_H
#define RECORDER_CHUNK_H

#include "recorder/thread.h"

/* The thread's next chunk, with `room` bytes after its header; its present one then names it. NULL
 * if the disk or a limit does not allow one. Keeps errno. */
struct chunk_header *chunk_take(struct recorded_thread *thread, size_t room);
/* Where its pages are in memory already, this maps them for less than a fault on each. */
void chunk_populate(struct chunk_header *chunk);
/* Marks it as finished at `end`, and unmaps it. */
void chunk_close(struct chunk_header *chunk, const uint8_t *end);

#endif
