/* Calls whose commands do not run now, but go into a recipe: appends to a graph or a buffer, and
 * commands on a deferred list or on a queue that is being captured. */
#ifndef MODEL_ORDER_STORING_H
#define MODEL_ORDER_STORING_H

#include "model/action.h"

/* What storing_finish looks at, in an action that is not itself stored. */
#define STORING_VERBS \
    (VERB_BIT(SEALS) | VERB_BIT(CAPTURES) | VERB_BIT(REVISES) | VERB_BIT(CREATES) | VERB_BIT(LENDS))

/* Sets `is_stored`, once the action has its queue. */
void storing_prepare(struct action *action);
/* Moves a stored action's work into its recipe. */
void storing_apply(struct action *action);
/* At the exit, before new objects are added: `captures`, `seals`, `revises`, and their recipes. */
void storing_finish(struct action *action);

#endif
