/* Each kernel's current arguments, and the memory that a launch reaches through them. */
#ifndef MODEL_ARGUMENTS_H
#define MODEL_ARGUMENTS_H

#include "model/action.h"

/* NULL for an index past any real kernel's. */
struct argument *arguments_at(struct kernel_state *kernel, uint64_t index);
void arguments_copy(struct kernel_state *to, const struct kernel_state *from);
void arguments_clear(struct kernel_state *kernel);

/* Adds the object that a `sets-argument` effect passes as bytes to the action's uses. */
void arguments_prepare_set(struct action *action, const struct effect *effect);
void arguments_set(struct action *action, const struct effect *effect);
/* Adds an access for each memory object and pointer among the launched kernel's arguments. */
void arguments_add_accesses(struct action *action);
/* The object whose handle is these bytes, or NULL. */
struct object *arguments_object_in(const struct action *action, const struct value *bytes);

#endif
