/* The objects and allocations that a call makes, and the facts that are learned about them. */
#ifndef MODEL_CREATION_H
#define MODEL_CREATION_H

#include "model/action.h"

#define CREATION_VERBS                                                                \
    (VERB_BIT(CREATES) | VERB_BIT(LENDS) | VERB_BIT(ALLOCATES) | VERB_BIT(ENQUEUES) | \
     VERB_BIT(APPENDS))

/* Fills `made`, once the call has returned. */
void creation_prepare(struct action *action);
/* At the exit: from now on their handles lead to them. */
void creation_finish(struct action *action);

#endif
