/* Finds the pending accesses that a new command, or a free, clashes with. */
#ifndef MODEL_ORDER_CONFLICTS_H
#define MODEL_ORDER_CONFLICTS_H

#include "model/action.h"

/* Fills `conflicts` with at most one for each access, and adds the command's accesses to their
 * histories. A clash of commands that wait for a user event is held back, since the host may yet
 * order them. */
void conflicts_find(struct action *action);
/* The same for one access of any command of the action's. */
void conflicts_find_one(struct action *action, struct command *command,
                        const struct access *access);
/* Completes a user event, and adds the clashes that were held back and are now sure. If it
 * `aborts`, what waits for it never runs. */
void conflicts_open_gate(struct action *action, struct command *gate, bool aborts);
void conflicts_free(struct space *space);

/* Whether the two are known to touch the same bytes, and one is known to write them. */
bool conflict_is_certain(const struct conflict *conflict);

/* The same, if a kernel is taken to touch the first byte that its pointer leads to. */
bool conflict_is_at_pointer(const struct conflict *conflict);

#endif
