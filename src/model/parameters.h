/* The memory that a launch reaches through parameters that come with the launch itself. They are
 * only bytes, so a word counts as a pointer if it leads into an allocation. */
#ifndef MODEL_PARAMETERS_H
#define MODEL_PARAMETERS_H

#include "model/action.h"

/* For a `passes` effect, once the action has its kernel. */
void parameters_add_accesses(struct action *action, const struct effect *effect);

#endif
