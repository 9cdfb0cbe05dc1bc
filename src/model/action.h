/* One call, in the model's terms: what it uses, makes, frees, touches and waits for. Rules and
 * views see calls as actions. An action holds all that it points to, until its call's exit. */
#ifndef MODEL_ACTION_H
#define MODEL_ACTION_H

#include "model/access.h"
#include "model/evaluate.h"
#include "model/space.h"

/* A known object that the call is given. */
struct use {
    struct object *object;
    const struct member *param;
    const struct stored_step *step; /* the one that has the object, if `param` is what runs it */
};

/* A release of a handle, or a free of an address. */
struct drop {
    const struct effect *effect;
    uint64_t address; /* or the handle */
    struct object
        *object; /* NULL if it is not known; for an address, the allocation that holds it */
    bool took_effect;
};

/* Two accesses that nothing is known to order. */
struct conflict {
    struct access earlier, later;
    struct command *earlier_command;
    struct command *later_command; /* NULL for a free by the host */
    bool may_be_ordered;           /* where a tracer cannot see */
    bool is_resolved;              /* while it was held back, the host ordered the two */
};

enum { CONTEXT_STACK_SIZE = 16 };

struct thread_model {
    unsigned tasks, waits; /* what it is doing for a higher API */
    unsigned context_depth;
    uint64_t contexts[CONTEXT_STACK_SIZE]; /* handles; deeper ones wrap round */
};

struct action {
    const struct call *call;
    struct space *space;
    const struct thread_model *thread;
    bool was_complete; /* the call had returned when its entry was read */
    /* The model follows its uses, arguments and order. Those are of no use beneath the API at which
     * faults are judged. */
    bool is_judged;

    ARRAY(struct use) uses;
    ARRAY(struct object *) made;
    ARRAY(struct drop) drops;
    ARRAY(struct access) accesses;
    work_list work; /* the launches and copies that it starts */
    struct object *queue, *kernel;
    struct object *made_beneath; /* the last object that a nested call made */
    char *build_log;
    bool is_stored; /* its command goes into a recipe, as that one's `step`, and does not run now */
    uint32_t step;
    const struct stored_step *faulty_step; /* of a run: the one that `accesses` are of */

    /* Only where the model tracks order: */
    struct command *command;
    struct clock *awaited;       /* what is complete when the call returns */
    struct clock *awaited_above; /* the same, of a higher API whose queue this is too */
    bool awaits_unknown;         /* it waits for something that the model does not know */
    ARRAY(struct conflict) conflicts;

    TAILQ_ENTRY(action) link; /* among those in flight, or the spare ones */
};

/* Whether the effects that need success took place, or still may. */
static inline bool action_succeeds(const struct action *action)
{
    return !action->call->failed;
}

static inline bool action_does(const struct action *action, enum verb verb)
{
    return function_does(action->call->function, verb);
}

/* No call of its process whose exit is still to come has begun before this time. */
static inline int64_t action_horizon(const struct action *action)
{
    const struct action *oldest = TAILQ_FIRST(&action->space->process->in_flight);
    return oldest && oldest->call->begin < action->call->begin ? oldest->call->begin
                                                               : action->call->begin;
}

/* The known object that an operand names, or NULL. */
struct object *action_object(const struct action *action, const struct operand *operand);
/* The size of a launch in work-items, and of its groups; all 0 where the call does not give one. */
struct launch_shape {
    uint64_t global[3], local[3];
};
struct launch_shape action_shape(const struct action *action);
/* How its command holds others back, if it waits for `listed` events. */
enum marking action_marking(const struct action *action, size_t listed);
/* Also knows the objects that the action is making, for showing its outputs. */
struct object *action_find_made(const struct action *action, uint64_t handle);
/* Lets go of all that it holds, and keeps its arrays' room. */
void action_clear(struct action *action);
void action_free(struct action *action);

void conflict_hold(const struct conflict *conflict);
void conflict_drop(const struct conflict *conflict);

#endif
