/* Wording, and small questions about an action, that several rules share. */
#ifndef RULES_PHRASES_H
#define RULES_PHRASES_H

#include "model/ranges.h"
#include "rules/rule.h"

/* `clEnqueueCopyBuffer`, or `kernel "saxpy"`. */
void text_actor(struct text *text, const struct function *function, struct object *kernel);
/* The same for a command, by the name that the user wrote where that is known. */
void text_command_actor(const struct check *check, struct text *text,
                        const struct command *command);
/* `reads 4 KiB from buffer#3`, `is given buffer#3 as argument 1` */
void text_access(struct text *text, const struct access *access);
/* The actor and the access. */
struct text text_deed(const struct action *action, const struct access *access);

/* Adds where the object was allocated or created. */
void finding_relate_birth(struct check *check, struct finding *finding, struct object *object);
/* Adds that, and where it was freed or released. */
void finding_relate_life(struct check *check, struct finding *finding, struct object *object);
/* Adds where a kernel's access got its argument. */
void finding_relate_argument(struct check *check, struct finding *finding,
                             const struct action *action, const struct access *access);
/* Reports a conflict, with both commands and the dependency that would order them. */
void report_conflict(struct check *check, const struct conflict *conflict);
/* Adds the earlier command of a conflict. */
void finding_relate_earlier(struct check *check, struct finding *finding, const char *role,
                            const struct conflict *conflict);

static inline uint64_t action_time(const struct action *action)
{
    return action->call->has_returned ? action->call->end - action->call->begin : 0;
}

/* Whether the object is released, and its handle cannot be another's that was made unseen. */
static inline bool is_surely_dead(const struct action *action, const struct object *object)
{
    return object->is_released && (!action->space->has_unseen_functions || action->call->failed ||
                                   !action->call->has_returned);
}

/* Two contexts that wrap native ones may be the same one. */
static inline bool contexts_differ(const struct object *a, const struct object *b)
{
    return a && b && a != b && !a->type->unified &&
           !(a->type->scoped && (a->is_shared || b->is_shared));
}

/* The copy that the action makes, or NULL. */
static inline const struct work *action_copy(const struct action *action)
{
    bool is_copy =
        action->work.count == 1 && !action->work.items[0].kernel && !action_does(action, VERB_RUNS);
    return is_copy && action_succeeds(action) ? action->work.items : NULL;
}

/* A blocking copy also waits for the work before it, which no better copy would save. So no more
 * counts than a slow bus would take, at a byte a nanosecond. */
static inline uint64_t action_copy_time(const struct action *action)
{
    enum { LATENCY = 50 * 1000 };
    uint64_t most = LATENCY + action_copy(action)->bytes;
    return action_time(action) < most ? action_time(action) : most;
}

/* The range that the call itself reads or writes, or NULL. */
static inline const struct access *action_range(const struct action *action, enum access_mode mode)
{
    ARRAY_EACH(access, action->accesses)
        if (access->route == BY_CALL && access->mode == mode)
            return access;
    return NULL;
}

#endif
