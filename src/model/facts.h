/* What hooks and queries tell about objects that are there already. */
#ifndef MODEL_FACTS_H
#define MODEL_FACTS_H

#include "model/action.h"

/* A `describes` effect. */
void facts_learn(struct action *action, const struct effect *effect);
/* An `eludes` effect. */
void facts_learn_of_unseen(struct action *action, const struct effect *effect);
/* At the exit: handles that a query gave, and looked-up functions. */
void facts_learn_from_outputs(struct action *action);
/* Of a call that has succeeded: false if that would find nothing. */
bool facts_may_come_from(const struct call *call);

#endif
