/* Events that are used again and again, and the command that each stands for at the moment. */
#ifndef MODEL_ORDER_EVENTS_H
#define MODEL_ORDER_EVENTS_H

#include "model/action.h"

/* Joins what a command that waits for the event follows. False if that is not known. */
bool events_join(struct space *space, struct object *event);
/* The same for a wait of the host's, which cannot return before the event has its command. */
bool events_join_for_host(struct space *space, struct object *event);
/* `command` signals it from now on. NULL is one that is not known. */
void events_record(struct action *action, struct object *event, struct command *command);
/* The host signals it. If it `aborts`, what waits for it never runs. */
void events_complete(struct action *action, struct object *event, bool aborts);
void events_reset(struct object *event);

#endif
