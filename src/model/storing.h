/* Calls whose commands do not run now, but go into a recipe: appends to a graph or a buffer, and
 * commands on a deferred list or on a queue that is being captured. */
#ifndef MODEL_STORING_H
#define MODEL_STORING_H

#include "model/action.h"

/* Sets `is_stored`, once the action has its queue. */
void storing_prepare(struct action *action);
/* Moves a stored action's work into its recipe. */
void storing_apply(struct action *action);
/* At the exit, before new objects are added: `captures`, `seals`, `revises`, and their recipes. */
void storing_finish(struct action *action);

#endif
