/* What the model knows after calls are missing: nothing of what came before. Any object may have
 * been released in the gap and its handle given out again, any argument set, any command awaited.
 *
 * Queues, events and kernels from before then get stand-ins when they are next used, so that what
 * the program does with them from here on can be followed. A stand-in is borrowed, so it is never
 * leaked or released, and is taken to be of the kind that orders most. */
#ifndef MODEL_GAPS_H
#define MODEL_GAPS_H

#include "model/action.h"

void gaps_forget(struct process_model *process);
/* These two are for a process that has had one: before an action is prepared, and when it is
 * finished. */
void gaps_prepare(struct action *action);
void gaps_finish(struct action *action);

#endif
