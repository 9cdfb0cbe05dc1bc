/* Puts a call's command into its space's order, finds what it clashes with, and follows the host's
 * waits. Calls that a higher API made are left out: work is judged once, at the outermost API. */
#ifndef MODEL_ORDER_COMMANDS_H
#define MODEL_ORDER_COMMANDS_H

#include "model/action.h"

/* Fills `command`, `awaited` and `conflicts`. */
void commands_prepare(struct action *action);
/* At the exit: gives the new event its command, and notes what the host has seen complete. */
void commands_finish(struct action *action);

#endif
