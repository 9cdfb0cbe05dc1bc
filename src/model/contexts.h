/* Contexts that a thread makes current, that a device has one of, and that take their contents
 * with them. */
#ifndef MODEL_CONTEXTS_H
#define MODEL_CONTEXTS_H

#include "model/action.h"

/* NULL if it is not known. */
struct object *contexts_current(const struct action *action);
/* Whether work in the one counts as work in the other. An unknown context may be any. */
bool contexts_are_one(const struct space *space, const struct object *a, const struct object *b);

/* For `abandons` and `clears` at a call's entry, like any free; for `selects` and `adopts` at its
 * exit. */
void contexts_change(struct action *action, const struct effect *effect);

#endif
