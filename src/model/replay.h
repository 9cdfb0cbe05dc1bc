/* Plays a recording's events through the model, and shows each step to observers: the rules and
 * the views. */
#ifndef MODEL_REPLAY_H
#define MODEL_REPLAY_H

#include "format/reader.h"
#include "model/action.h"

enum model_depth {
    MODEL_CALLS,   /* an action is only its call */
    MODEL_OBJECTS, /* objects, allocations, launches and copies */
    MODEL_ORDER,   /* also uses, kernel arguments and happens-before */
};

/* The first member of an observer's own struct. Any function may be NULL. */
struct observer {
    enum model_depth depth;
    void (*process_begin)(struct observer *, struct process_model *);
    /* At a call's entry, or at a note, while objects are as they were before it. */
    void (*before)(struct observer *, const struct action *);
    /* At its exit, once the model has taken it in. */
    void (*after)(struct observer *, const struct action *);
    void (*process_end)(struct observer *, struct process_model *);
    /* If every observer has this, it may be told so of calls that mean nothing to the model and do
     * not wait, in place of `before` and `after`. At MODEL_ORDER, those have also succeeded, and
     * were given no released object. */
    void (*plain_calls)(struct observer *, const struct plain_calls *);
    /* At MODEL_ORDER: whether this call must not count as plain. */
    bool (*needs)(struct observer *, const struct call *);
    /* Calls are missing here. The model has not yet forgotten what came before. */
    void (*gap)(struct observer *, struct process_model *);
};

struct replay;

/* Borrows its arguments. Observers see only the `apis` of this list, or all for NULL. */
struct replay *replay_new(struct reader *reader, struct observer *const *observers, size_t count,
                          const char *apis);
void replay_free(struct replay *replay);
/* Goes on until the reader is idle or at its end. False at the end. */
bool replay_run(struct replay *replay);

#endif
