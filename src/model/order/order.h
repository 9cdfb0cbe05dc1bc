/* Happens-before among commands, from queues, events, barriers and the host's waits. Nothing here
 * depends on when the device really ran anything.
 *
 * Commands are laid on chains, each a sequence in which every command follows the last. A clock
 * says, for each chain, how far along it a command's predecessors reach. Commands share clocks, and
 * what the host has seen complete is left out of them, so they stay short. */
#ifndef MODEL_ORDER_ORDER_H
#define MODEL_ORDER_ORDER_H

#include "model/object.h"

/* Past this many commands that nobody has awaited, the oldest are taken to be complete. */
enum { ORDER_PENDING_LIMIT = 1 << 16 };

struct chain;
struct clock;
struct timeline; /* a queue's commands */

struct command {
    uint32_t holds;
    uint64_t id; /* from 1, in order of entry; its place on its chains */
    struct chain *chain;
    struct clock *before;
    struct clock *through; /* `before` and itself; made when first needed */

    struct origin origin;
    struct origin stored;          /* for a step of a recipe: the call that stored it */
    struct object *queue, *kernel; /* either may be NULL */
    bool has_event;
    bool is_void;       /* the runtime refused it after all */
    bool shows_on_host; /* the host may have to wait for it before it uses its own memory */
    struct footprint *footprints; /* history.h */
};

/* What a join named: one command, or with `whole_queue` all of that queue's commands up to `id`. */
struct link {
    uint64_t id;
    bool whole_queue;
};

struct order {
    uint64_t last_id, last_chain, stamp;
    /* Commands up to this id may have been ordered in a way that a tracer cannot see. */
    uint64_t obscured;
    uint64_t forgotten;
    ARRAY(struct command *) pending;
    size_t sweep_at;
    ARRAY(struct link) links;       /* of the joins for the call that is being entered */
    ARRAY(struct clock *) gathered; /* the join in progress */
    ARRAY(struct chain *) joined;   /* the clock that is being made */
};

/* A join gathers predecessors, for a command or for a wait. One is in progress at a time. */
void order_join_command(struct order *order, struct command *command);
/* All commands of the queue so far. */
void order_join_queue(struct order *order, struct object *queue);
/* Held by the caller. NULL is the empty clock. */
struct clock *order_join_end(struct order *order);

enum marking { MARKS_NOTHING = 0, MARKS_ALL_EARLIER = 1, MARKS_BARRIER = 2 };

/* Ends the join with a new command on the queue, which the caller holds. */
struct command *order_enqueue(struct order *order, struct object *queue, enum marking marking);
/* A command that the host itself completes: a user event. */
struct command *order_new_gate(struct order *order);
void order_open_gate(struct command *gate);
/* Before it is opened: what waits for the gate turns out to wait for this later command. */
void order_relay_gate(struct order *order, struct command *gate, struct command *command);

/* The host has seen that all of the clock is complete. */
void order_complete(struct clock *clock);
/* The host may be told, where no tracer sees it, when all of the clock is complete. */
void order_watch(struct clock *clock);
void order_watch_command(struct order *order, struct command *command);
void order_obscure(struct order *order);
/* Lets go of complete commands, once there are enough of them to be worth it. */
void order_tidy(struct order *order);
void order_free(struct order *order);

bool clock_is_complete(const struct clock *clock);
/* False if that is not yet known. */
bool timeline_follows(const struct timeline *later, const struct timeline *earlier);
bool timeline_is_complete(const struct timeline *timeline);
bool command_is_complete(const struct command *command);
/* `command` may be NULL. */
bool command_is_closed_gate(const struct command *command);
bool command_may_be_complete(const struct order *order, const struct command *command);
/* Whether `earlier` is complete, or is in the clock. */
bool clock_covers(const struct clock *clock, const struct command *earlier);
/* Whether it waits, itself or through others, for a user event that is not complete. */
bool command_is_gated(const struct command *command);

static inline struct command *command_hold(struct command *command)
{
    if (command)
        command->holds++;
    return command;
}

void command_drop(struct command *command);
struct clock *clock_hold(struct clock *clock);
void clock_drop(struct clock *clock);
void timeline_drop(struct timeline *timeline);

#endif
