/* Commands that are stored to be run later, perhaps many times: a graph, a command list or a
 * command buffer. */
#ifndef MODEL_ORDER_RECIPE_H
#define MODEL_ORDER_RECIPE_H

#include "model/access.h"
#include "model/order/order.h"

/* One stored call. It never changes, so copies of a recipe share it. */
struct stored_step {
    uint32_t holds;
    struct origin origin;
    work_list work;
    struct object *kernel;
    ARRAY(struct access) accesses; /* by address, without objects: each run finds those anew */
    ARRAY(uint32_t) after;         /* earlier steps, from 1 */
    ARRAY(struct object *) awaited;
    struct object *recorded, *reset; /* events; either may be NULL */
    enum marking marking;
    bool obscures, watches;
};

struct recipe {
    uint32_t holds;
    uint64_t number; /* in order of making */
    ARRAY(struct stored_step *) steps;
    bool is_capturing;
    bool is_lent;   /* the graph that is being captured has an owner already */
    bool is_serial; /* the order of its steps is not known, so each is taken to follow the last */
    bool is_stale;  /* its steps were changed, so their accesses no longer hold */

    struct command *last_run; /* its end */
};

struct recipe *recipe_new(struct space *space);
struct recipe *recipe_copy(struct space *space, const struct recipe *recipe);
void recipe_drop(struct recipe *recipe);
/* Makes `recipe`, which may be NULL, the object's. */
void recipe_give(struct object *object, struct recipe *recipe);

#endif
