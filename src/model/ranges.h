/* The memory that a call names itself: copies, fills, maps, prefetches, and a buffer's storage. */
#ifndef MODEL_RANGES_H
#define MODEL_RANGES_H

#include "model/action.h"

/* The verbs by which a call names a range. */
#define RANGES_VERBS                                                                              \
    (VERB_BIT(READS) | VERB_BIT(WRITES) | VERB_BIT(TOUCHES) | VERB_BIT(MAPS) | VERB_BIT(UNMAPS) | \
     VERB_BIT(REQUIRES) | VERB_BIT(CREATES))

/* Adds the accesses of all its effects, and the copy that they make up, if any. */
void ranges_prepare(struct action *action);
void ranges_apply_unmap(struct action *action, const struct effect *effect);
/* At the exit, when the mapping's pointer is known. */
void ranges_finish_map(struct action *action, const struct effect *effect);

#endif
