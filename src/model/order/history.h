/* The accesses of pending commands to one storage, found by range. A buffer has one, an allocation,
 * and the host's own memory. It is NULL while it is empty. */
#ifndef MODEL_ORDER_HISTORY_H
#define MODEL_ORDER_HISTORY_H

#include "model/access.h"
#include "model/order/order.h"

/* An access of a pending command. Its command owns it. */
struct footprint {
    struct access access;
    struct command *command;
    struct history **history;
    struct footprint *next, **back; /* in its command's list */
    struct footprint_set *set;      /* NULL once a later access stands for it */
    uint8_t size_class;
    RB_ENTRY(footprint) by_start;
};

/* False ends the search. */
typedef bool footprint_visitor(const struct footprint *earlier, void *context);

/* Visits the accesses that overlap this one, of which one of the two writes, and whose commands are
 * neither complete nor before `command`. That may be NULL, for what the host does itself. */
void history_find_unordered(struct history *history, const struct access *access,
                            struct command *command, footprint_visitor *visit, void *context);
/* `place` must live as long as the access's object does. */
void history_add(struct history **place, const struct access *access, struct command *command);
/* Takes all of a command's accesses out of their histories. */
void history_remove(struct command *command);

#endif
