/* The accesses of pending commands to one storage, found by range. A buffer has one, and so has a
 * space's whole address range. */
#ifndef MODEL_HISTORY_H
#define MODEL_HISTORY_H

#include "model/access.h"
#include "model/order.h"

/* An access of a pending command. Its command owns it. */
struct footprint {
    struct access access;
    struct command *command;
    struct footprint *next;    /* of the same command */
    struct footprint_set *set; /* NULL once a later access stands for it */
    uint8_t size_class;
    RB_ENTRY(footprint) by_start;
};

struct history *history_new(void);
void history_drop(struct history *history);

/* False ends the search. */
typedef bool footprint_visitor(const struct footprint *earlier, void *context);

/* Visits the accesses that overlap this one, of which one of the two writes, and whose commands are
 * neither complete nor before `command`. That may be NULL, for what the host does itself. */
void history_find_unordered(struct history *history, const struct access *access,
                            struct command *command, footprint_visitor *visit, void *context);
void history_add(struct history *history, const struct access *access, struct command *command);
/* Takes all of a command's accesses out of their histories. */
void history_remove(struct command *command);
/* Takes out the accesses to an allocation, whose addresses may be used again. */
void history_erase(struct history *history, const struct object *allocation);

#endif
