/* Remembers which chosen calls started work, since its device times come later, as notes that name
 * the call. All zero is an empty one. */
#ifndef VIEWS_FILTER_CHOSEN_WORK_H
#define VIEWS_FILTER_CHOSEN_WORK_H

#include "model/action.h"

struct chosen_work {
    struct map processes;
};

/* At the entry of each call that may start work, once it has been judged. */
void chosen_work_see(struct chosen_work *work, const struct call *call);
/* `note` has the effect `times`. */
bool chosen_work_is_timed_by(const struct chosen_work *work, const struct call *note);
void chosen_work_process_end(struct chosen_work *work, const struct process *process);

#endif
