/* Takes one call into the model, in three steps. Each hands the call's effects to the parts of the
 * model that know their verbs. */
#ifndef MODEL_STEPS_H
#define MODEL_STEPS_H

#include "model/action.h"

/* They make nothing, free nothing, and have no part in the order of commands. */
#define IDLE_VERBS \
    (VERB_BIT(SETS_ARGUMENT) | VERB_BIT(PROBES) | VERB_BIT(TOLERATES) | VERB_BIT(DEPRECATED))

/* At the entry: fills the action in, while objects are as they were before it. */
void steps_prepare(struct action *action);
/* Then: what takes effect at the entry. */
void steps_apply(struct action *action);
/* At the exit of a call that has returned. */
void steps_finish(struct action *action);
/* Of a call that has returned, and has no verb that matters to it: whether the model would learn
 * nothing from it, and find nothing amiss. */
bool steps_are_needless(const struct space *space, const struct call *call);

#endif
