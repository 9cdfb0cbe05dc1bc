#include "model/order/order.h"

#include "model/order/history.h"

enum { RELAY_LIMIT = 256 };

/* An in-order queue is one chain. An out-of-order queue has many, and one more, its `whole`, on
 * which a place stands for all the queue's commands up to there: what a barrier waits for. */
struct chain {
    uint32_t holds;
    uint64_t number;
    struct chain *whole; /* NULL if it is one itself */
    uint64_t last, complete, watched;
    bool is_gate, is_closed_gate;
    struct clock *relay;   /* what a gate stands for, if a command has opened it */
    uint64_t stamp, reach; /* in the join in progress */
};

struct clock {
    uint32_t holds, count;
    bool has_gates;
    uint32_t looked_at; /* entries that were tried for a chain to go on with */
    uint64_t stamp;
    struct reach {
        struct chain *chain;
        uint64_t id;
    } entries[]; /* by the chains' numbers */
};

struct timeline {
    struct chain *whole;
    uint64_t last_id, barrier_id;
    struct clock *barrier; /* what every later command follows */
    /* Together: all that its commands so far follow. */
    struct clock *settled;
    ARRAY(struct clock *) recent;
};

static struct chain *chain_hold(struct chain *chain)
{
    if (chain)
        chain->holds++;
    return chain;
}

static struct chain *chain_new(struct order *order, struct chain *whole)
{
    struct chain *chain = NEW(struct chain);
    *chain = (struct chain){.holds = 1, .number = ++order->last_chain, .whole = chain_hold(whole)};
    return chain;
}

static void chain_drop(struct chain *chain)
{
    if (chain && --chain->holds == 0) {
        chain_drop(chain->whole);
        clock_drop(chain->relay);
        free(chain);
    }
}

static bool is_complete(const struct chain *chain, uint64_t id)
{
    return id <= chain->complete || (chain->whole && id <= chain->whole->complete);
}

struct clock *clock_hold(struct clock *clock)
{
    if (clock)
        clock->holds++;
    return clock;
}

void clock_drop(struct clock *clock)
{
    if (!clock || --clock->holds)
        return;
    for (uint32_t i = 0; i < clock->count; i++)
        chain_drop(clock->entries[i].chain);
    free(clock);
}

static uint64_t clock_reach(const struct clock *clock, const struct chain *chain)
{
    for (uint32_t low = 0, high = clock && chain ? clock->count : 0; low < high;) {
        const struct reach *middle = &clock->entries[(low + high) / 2];
        if (middle->chain == chain)
            return middle->id;
        if (middle->chain->number < chain->number)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    return 0;
}

/* A clock is older than the relays of its gates, so it does not have what they lead to. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares its argument
#define EACH_RELAY(relay_, clock)                                                     \
    for (uint32_t i_ = 0; (clock) && (clock)->has_gates && i_ < (clock)->count; i_++) \
        for (struct clock *relay_ = (clock)->entries[i_].chain->relay; relay_; relay_ = NULL)
// NOLINTEND(bugprone-macro-parentheses)

/* Where the budget runs out the answer is yes, which hides a race rather than invents one. */
static bool covers(const struct clock *clock, const struct chain *chain, uint64_t id, int *budget)
{
    if (is_complete(chain, id) || clock_reach(clock, chain) >= id ||
        clock_reach(clock, chain->whole) >= id)
        return true;
    EACH_RELAY(relay, clock)
    if (--*budget < 0 || covers(relay, chain, id, budget))
        return true;
    return false;
}

bool clock_covers(const struct clock *clock, const struct command *earlier)
{
    int budget = RELAY_LIMIT;
    return covers(clock, earlier->chain, earlier->id, &budget);
}

bool command_is_complete(const struct command *command)
{
    return is_complete(command->chain, command->id);
}

bool command_may_be_complete(const struct order *order, const struct command *command)
{
    const struct chain *chain = command->chain;
    return command->id <= order->obscured || command->id <= chain->watched ||
           (chain->whole && command->id <= chain->whole->watched);
}

bool command_is_closed_gate(const struct command *command)
{
    return command && command->chain->is_closed_gate;
}

static bool has_closed_gate(const struct clock *clock, int *budget)
{
    for (uint32_t i = 0; clock && clock->has_gates && i < clock->count; i++)
        if (clock->entries[i].chain->is_closed_gate)
            return true;
    EACH_RELAY(relay, clock)
    if (--*budget >= 0 && has_closed_gate(relay, budget))
        return true;
    return false;
}

bool command_is_gated(const struct command *command)
{
    int budget = RELAY_LIMIT;
    return has_closed_gate(command->before, &budget);
}

static void join_place(struct order *order, struct chain *chain, uint64_t id)
{
    if (is_complete(chain, id))
        return;
    if (chain->stamp != order->stamp) {
        chain->stamp = order->stamp;
        chain->reach = 0;
        ARRAY_PUSH(order->joined, chain);
    }
    if (id > chain->reach)
        chain->reach = id;
}

static void join_clock(struct order *order, struct clock *clock)
{
    if (!clock || clock->stamp == order->stamp)
        return;
    clock->stamp = order->stamp;
    for (uint32_t i = 0; i < clock->count; i++)
        join_place(order, clock->entries[i].chain, clock->entries[i].id);
}

static int compare_chains(const void *a, const void *b)
{
    return COMPARE((*(struct chain *const *)a)->number, (*(struct chain *const *)b)->number);
}

static struct clock *make_clock(struct order *order)
{
    ARRAY_SORT(order->joined, compare_chains);
    size_t count = order->joined.count;
    if (!count)
        return NULL;
    struct clock *clock = memory_zeroed(1, sizeof *clock + count * sizeof clock->entries[0]);
    clock->holds = 1;
    ARRAY_EACH(chain, order->joined) {
        const struct chain *whole = (*chain)->whole;
        clock->has_gates |= (*chain)->is_gate;
        if (!whole || whole->stamp != order->stamp || whole->reach < (*chain)->reach)
            clock->entries[clock->count++] = (struct reach){chain_hold(*chain), (*chain)->reach};
    }
    return clock;
}

/* Joins are gathered as whole clocks first, so that a join of one is that clock, shared. */
static void gather(struct order *order, struct clock *clock)
{
    if (clock && (!order->gathered.count || ARRAY_LAST(order->gathered) != clock))
        ARRAY_PUSH(order->gathered, clock);
}

static void begin_merge(struct order *order)
{
    order->stamp++;
    order->joined.count = 0;
}

static struct clock *through(struct order *order, struct command *command)
{
    if (command_is_complete(command))
        return NULL;
    if (!command->through) {
        begin_merge(order);
        join_clock(order, command->before);
        join_place(order, command->chain, command->id);
        command->through = make_clock(order);
    }
    return command->through;
}

void order_join_command(struct order *order, struct command *command)
{
    ARRAY_PUSH(order->links, (struct link){command->id, false});
    gather(order, through(order, command));
}

static void forget_recent(struct timeline *timeline)
{
    ARRAY_EACH(clock, timeline->recent)
        clock_drop(*clock);
    timeline->recent.count = 0;
}

/* Makes `settled` all of the queue's commands, and all that they follow. */
static void settle(struct order *order, struct timeline *timeline)
{
    if (clock_reach(timeline->settled, timeline->whole) == timeline->last_id &&
        !is_complete(timeline->whole, timeline->last_id))
        return;
    begin_merge(order);
    join_place(order, timeline->whole, timeline->last_id);
    join_clock(order, timeline->settled);
    ARRAY_EACH(clock, timeline->recent)
        join_clock(order, *clock);
    struct clock *settled = make_clock(order);
    forget_recent(timeline);
    clock_drop(timeline->settled);
    timeline->settled = settled;
}

static struct timeline *timeline_of(struct order *order, struct object *queue)
{
    if (!queue->queue.timeline) {
        queue->queue.timeline = NEW(struct timeline);
        queue->queue.timeline->whole = chain_new(order, NULL);
    }
    return queue->queue.timeline;
}

void timeline_drop(struct timeline *timeline)
{
    if (!timeline)
        return;
    forget_recent(timeline);
    ARRAY_FREE(timeline->recent);
    clock_drop(timeline->settled);
    clock_drop(timeline->barrier);
    chain_drop(timeline->whole);
    free(timeline);
}

void order_join_queue(struct order *order, struct object *queue)
{
    struct timeline *timeline = timeline_of(order, queue);
    ARRAY_PUSH(order->links, (struct link){timeline->last_id, true});
    settle(order, timeline);
    gather(order, timeline->settled);
}

struct clock *order_join_end(struct order *order)
{
    size_t count = order->gathered.count;
    order->gathered.count = 0;
    if (count <= 1)
        return count ? clock_hold(order->gathered.items[0]) : NULL;
    begin_merge(order);
    for (size_t i = 0; i < count; i++)
        join_clock(order, order->gathered.items[i]);
    return make_clock(order);
}

/* A command goes on with a chain of its queue whose last command it follows. Without that, rounds
 * of forking and joining would leave ever more chains in every clock. */
static struct chain *choose_chain(struct order *order, struct clock *before, struct chain *whole)
{
    while (before && before->looked_at < before->count) {
        const struct reach *entry = &before->entries[before->looked_at++];
        if (entry->chain->whole == whole && entry->chain->last == entry->id)
            return chain_hold(entry->chain);
    }
    return chain_new(order, whole);
}

static struct command *command_new(struct order *order, struct chain *chain, struct clock *before)
{
    struct command *command = NEW(struct command);
    command->holds = 1;
    command->id = chain->last = ++order->last_id;
    command->chain = chain;
    command->before = before;
    return command;
}

struct command *order_enqueue(struct order *order, struct object *queue, enum marking marking)
{
    enum { RECENT_LIMIT = 1024 };
    struct timeline *timeline = timeline_of(order, queue);
    if (timeline->barrier_id)
        ARRAY_PUSH(order->links, (struct link){timeline->barrier_id, false});
    bool in_order = !queue->queue.is_out_of_order;
    if (in_order || (marking & MARKS_ALL_EARLIER))
        order_join_queue(order, queue);
    else if (timeline->barrier && !clock_is_complete(timeline->barrier))
        gather(order, timeline->barrier);
    struct clock *before = order_join_end(order);
    struct chain *chain =
        in_order ? chain_hold(timeline->whole) : choose_chain(order, before, timeline->whole);
    struct command *command = command_new(order, chain, before);
    command->queue = object_hold(queue);
    timeline->last_id = command->id;
    if (before && (!timeline->recent.count || ARRAY_LAST(timeline->recent) != before))
        ARRAY_PUSH(timeline->recent, clock_hold(before));
    if (timeline->recent.count >= RECENT_LIMIT)
        settle(order, timeline);
    if (!in_order && (marking & MARKS_BARRIER)) {
        clock_drop(timeline->barrier);
        timeline->barrier_id = command->id;
        timeline->barrier = clock_hold(through(order, command));
    }
    ARRAY_PUSH(order->pending, command_hold(command));
    return command;
}

struct command *order_new_gate(struct order *order)
{
    struct command *gate = command_new(order, chain_new(order, NULL), NULL);
    gate->chain->is_gate = gate->chain->is_closed_gate = true;
    return gate;
}

void order_open_gate(struct command *gate)
{
    if (gate->chain->is_closed_gate && !gate->chain->relay)
        gate->chain->complete = gate->id;
    gate->chain->is_closed_gate = false;
}

void order_relay_gate(struct order *order, struct command *gate, struct command *command)
{
    /* A command that waits for its own signal never runs. */
    if (!clock_covers(command->before, gate))
        gate->chain->relay = clock_hold(through(order, command));
}

bool timeline_follows(const struct timeline *later, const struct timeline *earlier)
{
    return later && clock_reach(later->settled, earlier->whole) >= earlier->last_id;
}

bool timeline_is_complete(const struct timeline *timeline)
{
    return !timeline || is_complete(timeline->whole, timeline->last_id);
}

bool clock_is_complete(const struct clock *clock)
{
    for (uint32_t i = 0; clock && i < clock->count; i++)
        if (!is_complete(clock->entries[i].chain, clock->entries[i].id))
            return false;
    return true;
}

void order_complete(struct clock *clock)
{
    for (uint32_t i = 0; clock && i < clock->count; i++) {
        struct chain *chain = clock->entries[i].chain;
        if (clock->entries[i].id > chain->complete)
            chain->complete = clock->entries[i].id;
        struct clock *relay = chain->relay;
        chain->relay = NULL;
        order_complete(relay);
        clock_drop(relay);
    }
}

void order_watch(struct clock *clock)
{
    for (uint32_t i = 0; clock && i < clock->count; i++)
        if (clock->entries[i].id > clock->entries[i].chain->watched)
            clock->entries[i].chain->watched = clock->entries[i].id;
}

void order_watch_command(struct order *order, struct command *command)
{
    order_watch(through(order, command));
}

void order_obscure(struct order *order)
{
    if (order->obscured < order->last_id)
        order->obscured = order->last_id;
}

void command_drop(struct command *command)
{
    if (!command || --command->holds)
        return;
    clock_drop(command->before);
    clock_drop(command->through);
    chain_drop(command->chain);
    object_drop(command->queue);
    object_drop(command->kernel);
    free(command);
}

static void retire(struct command *command)
{
    history_remove(command);
    clock_drop(command->before);
    clock_drop(command->through);
    command->before = command->through = NULL;
    command_drop(command);
}

/* A command that follows very many queues counts as several, for the room that its clock takes. */
static size_t weight_of(const struct command *command)
{
    enum { ENTRIES = 16 };
    return 1 + (command->before ? command->before->count / ENTRIES / command->before->holds : 0);
}

void order_tidy(struct order *order)
{
    enum { SWEEP_MINIMUM = 32 };
    if (order->pending.count < order->sweep_at)
        return;
    size_t kept = 0, alive = 0;
    ARRAY_EACH(command, order->pending)
        alive += command_is_complete(*command) ? 0 : weight_of(*command);
    ARRAY_EACH(entry, order->pending) {
        struct command *command = *entry;
        if (alive > ORDER_PENDING_LIMIT && !command_is_complete(command)) {
            command->chain->complete = command->id;
            order->forgotten++;
            alive -= weight_of(command) < alive ? weight_of(command) : alive;
        }
        if (command_is_complete(command))
            retire(command);
        else
            order->pending.items[kept++] = command;
    }
    order->pending.count = kept;
    order->sweep_at = kept + kept / 2 + SWEEP_MINIMUM;
}

void order_free(struct order *order)
{
    ARRAY_EACH(command, order->pending)
        retire(*command);
    ARRAY_FREE(order->pending);
    ARRAY_FREE(order->links);
    ARRAY_FREE(order->joined);
    ARRAY_FREE(order->gathered);
}
