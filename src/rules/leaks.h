/* Which of the objects that are left at a process's end are the program's leaks. */
#ifndef RULES_LEAKS_H
#define RULES_LEAKS_H

#include "rules/rule.h"

/* In the order in which they were made. */
void leaks_each(struct check *check, void (*report)(struct check *, struct object *));
struct report leak_report(const struct object *object);
/* Adds what explains a count above one, and takes over the message. */
void leak_finish(struct check *check, struct finding *finding, struct object *object,
                 struct text *message);

#endif
