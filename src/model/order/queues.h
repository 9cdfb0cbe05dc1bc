/* Default queues, which no call makes, and the order that they share with the other queues of their
 * context. */
#ifndef MODEL_ORDER_QUEUES_H
#define MODEL_ORDER_QUEUES_H

#include "model/action.h"

/* Whether the operand names a queue, or stands for a default one. */
bool operand_is_queue(const struct action *action, const struct operand *operand);
/* NULL if it is not known. */
struct object *queues_find(const struct action *action, const struct operand *operand);

/* Joins the work of other queues that anything done on this one follows. */
void queues_join_partners(struct space *space, struct object *queue);
void queues_join_context(struct space *space, const struct object *context);
/* Whether the action's command follows all queues of all contexts, and holds them all back. */
bool queues_are_crossed(const struct action *action);
/* After a command was put on it. */
void queues_note_busy(struct space *space, struct object *queue);
/* Where commands start in order, makes what has been joined so far a barrier. */
void queues_hold_later(const struct action *action, struct object *queue);

#endif
