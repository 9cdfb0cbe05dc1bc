/* Unpacks a large chunk on other cores, while the reader is still busy with the ones before it.
 * Private to the reader. */
#ifndef FORMAT_AHEAD_H
#define FORMAT_AHEAD_H

#include "format/chunks.h"

struct ahead;

/* NULL where it does not pay: for a plain or a small chunk, or with one core. The chunk must stay
 * mapped until ahead_finish. */
struct ahead *ahead_start(const struct chunk *chunk);
/* Puts a plain copy in the chunk's place, unless it is damaged. `ahead` may be NULL. */
void ahead_finish(struct ahead *ahead, struct chunk *chunk);

#endif
