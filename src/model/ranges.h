/* The memory that a call names itself: copies, fills, maps, prefetches, and a buffer's storage. */
#ifndef MODEL_RANGES_H
#define MODEL_RANGES_H

#include "model/action.h"

/* Adds the accesses of all its effects, and the copy that they make up, if any. */
void ranges_prepare(struct action *action);
void ranges_apply_unmap(struct action *action, const struct effect *effect);
/* At the exit, when the mapping's pointer is known. */
void ranges_finish_map(struct action *action, const struct effect *effect);

#endif
