/* Races in a framework's memory pool. One allocation there holds many tensors, whose bounds no call
 * shows, so only the bytes that are known to be touched count: all of a copy's, and the first of a
 * kernel's pointer. */
#ifndef RULES_POOLS_H
#define RULES_POOLS_H

#include "rules/rule.h"

bool pools_hold(const struct check *check, const struct conflict *conflict);
bool pools_are_sure_of(const struct conflict *conflict);

/* A pointer inside a struct may be stale bytes. Its clash with a copy counts only if nothing else
 * ever reads what that copy brought. All zero is the start. */
struct unread_copies {
    ARRAY(struct conflict) copies; /* without a later command while none has clashed */
    struct map stale;              /* the kernels' arguments that have turned out so */
};

/* Reports the clashes that this action makes sure. */
void pools_follow(struct check *check, struct unread_copies *unread, const struct action *action);
/* Reports the rest, and frees all. */
void pools_finish(struct check *check, struct unread_copies *unread);

#endif
