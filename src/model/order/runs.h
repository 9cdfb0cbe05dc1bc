/* Runs a recipe: each of its steps becomes a command, as if the program had enqueued it now. */
#ifndef MODEL_ORDER_RUNS_H
#define MODEL_ORDER_RUNS_H

#include "model/action.h"

/* Adds the work of the recipes that a `runs` effect names. If the call is judged and runs now,
 * also the first access of theirs to memory that has been freed. */
void runs_prepare(struct action *action, const struct effect *effect);
/* The steps follow `start`. Leaves a join of all of them in progress. */
void runs_enqueue(struct action *action, const struct effect *effect, struct command *start);
/* `end` follows them all. */
void runs_finish(struct action *action, const struct effect *effect, struct command *end);

#endif
