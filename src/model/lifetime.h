/* Uses, retains, releases and frees. They take effect at a call's entry, since another thread may
 * get the same handle before the call returns. */
#ifndef MODEL_LIFETIME_H
#define MODEL_LIFETIME_H

#include "model/action.h"

void lifetime_find_uses(struct action *action);
/* True only if none of the objects that it is given has been released. */
bool lifetime_uses_are_alive(const struct space *space, const struct call *call);
/* Adds to `drops`. */
void lifetime_prepare_drop(struct action *action, const struct effect *effect);
void lifetime_retain(struct action *action, const struct effect *effect, int change);
void lifetime_apply_drops(struct action *action);
/* For a call that was still running when it was applied, and then failed. */
void lifetime_undo_drops(struct action *action);

/* Whether the API lets the program free this while work on it is pending. */
bool drop_is_safe_while_pending(const struct action *action, const struct drop *drop);

/* Whether the free may, but need not, wait for the whole device. */
bool drop_may_wait(const struct drop *drop);

#endif
