/* The objects and allocations that a call makes, and the facts that are learned about them. */
#ifndef MODEL_CREATION_H
#define MODEL_CREATION_H

#include "model/action.h"

/* Fills `made`, once the call has returned. */
void creation_prepare(struct action *action);
/* At the exit: from now on their handles lead to them. */
void creation_finish(struct action *action);

#endif
