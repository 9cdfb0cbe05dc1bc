#include "model/order/conflicts.h"

#include "model/lifetime.h"
#include "model/order/history.h"

/* A faulty loop would otherwise compare every round with all before it. */
enum { VISIT_LIMIT = 64, HELD_BACK_LIMIT = 4096 };

static bool has_first_byte(const struct access *other, const struct access *kernel)
{
    struct region first = region_flat(kernel->region.start, 1);
    return regions_overlap(&other->region, &first);
}

/* Nobody knows how far a kernel goes from its argument, so disjoint halves must not clash. It is
 * taken to touch the first byte, and perhaps the rest. */
static bool may_meet(const struct access *a, const struct access *b)
{
    if (access_is_kernels(a) && access_is_kernels(b))
        return !a->is_address || a->region.start == b->region.start;
    if (access_is_kernels(a))
        return has_first_byte(b, a);
    return !access_is_kernels(b) || has_first_byte(a, b);
}

bool conflict_is_certain(const struct conflict *conflict)
{
    const struct access *a = &conflict->earlier, *b = &conflict->later;
    const struct access *kernel = access_is_kernels(a) ? a : b, *other = kernel == a ? b : a;
    /* Of the pointers inside a value, such as a pair of buffers, a kernel may use any or none. */
    if (conflict->may_be_ordered || access_is_kernels(other) || kernel->route == BY_VALUE)
        return false;
    return !access_is_kernels(kernel) ||
           (other->mode == ACCESS_WRITE && region_covers(&other->region, &kernel->region));
}

bool conflict_is_at_pointer(const struct conflict *conflict)
{
    const struct access *a = &conflict->earlier, *b = &conflict->later;
    const struct access *other = access_is_kernels(a) ? b : a;
    return !conflict->may_be_ordered && !access_is_kernels(other) &&
           (other->mode == ACCESS_WRITE || conflict_is_certain(conflict));
}

static int sureness(const struct conflict *conflict)
{
    return conflict_is_certain(conflict) + conflict_is_at_pointer(conflict);
}

struct search {
    struct action *action;
    struct command *command;
    const struct access *access;
    struct conflict best;
    unsigned visits;
};

static void hold_back(struct space *space, const struct conflict *conflict)
{
    if (space->held_back.count == HELD_BACK_LIMIT)
        return;
    conflict_hold(conflict);
    ARRAY_PUSH(space->held_back, NEW(struct conflict));
    *ARRAY_LAST(space->held_back) = *conflict;
}

/* Keeps the surest clash, and of those the latest. */
static bool consider(const struct footprint *earlier, void *context)
{
    struct search *search = context;
    struct action *action = search->action;
    struct conflict conflict = {earlier->access,
                                *search->access,
                                earlier->command,
                                search->command,
                                command_may_be_complete(&action->space->order, earlier->command),
                                false};
    /* After a gap so much is in doubt that a warning would say nothing. */
    if (!may_meet(&conflict.earlier, &conflict.later) ||
        (conflict.may_be_ordered && action->space->process->has_gap))
        return ++search->visits < VISIT_LIMIT;
    if (search->command &&
        (command_is_gated(search->command) || command_is_gated(earlier->command))) {
        hold_back(action->space, &conflict);
    } else if (!search->best.earlier_command || sureness(&conflict) > sureness(&search->best) ||
               (sureness(&conflict) == sureness(&search->best) &&
                earlier->command->id > search->best.earlier_command->id)) {
        search->best = conflict;
    }
    return ++search->visits < VISIT_LIMIT;
}

/* NULL where the bytes are not known. */
static struct history **history_of(struct action *action, const struct access *access)
{
    if (access->mode == ACCESS_TOUCH || access->is_null || access->passes_end ||
        access->is_staged || !region_size(&access->region))
        return NULL;
    if (access->is_address && (!access->object || access->object->is_released))
        return &action->space->host_history;
    return access->object ? &object_root(access->object)->memory.history : NULL;
}

static void search_for(struct action *action, struct command *command, struct history *history,
                       const struct access *access)
{
    struct search search = {.action = action, .command = command, .access = access};
    history_find_unordered(history, access, command, consider, &search);
    if (search.best.earlier_command) {
        conflict_hold(&search.best);
        ARRAY_PUSH(action->conflicts, search.best);
    }
}

static void check_last_use(struct action *action, struct object *object)
{
    struct command *user = object->last_use;
    if (!user || user->is_void || command_is_complete(user))
        return;
    struct conflict conflict = {.earlier = {.mode = ACCESS_TOUCH, .object = object},
                                .later = {.route = BY_FREE, .object = object},
                                .earlier_command = user,
                                .may_be_ordered =
                                    command_may_be_complete(&action->space->order, user)};
    conflict_hold(&conflict);
    ARRAY_PUSH(action->conflicts, conflict);
}

static void check_drop(struct action *action, const struct drop *drop)
{
    struct object *object = drop->object;
    if (!object || object->is_released || object->handle != drop->address)
        return;
    if (drop->effect->verb != VERB_FREES)
        check_last_use(action, object);
    else if (!drop_is_safe_while_pending(action, drop))
        search_for(
            action, action->command, object->memory.history,
            &(struct access){.mode = ACCESS_WRITE,
                             .route = BY_FREE,
                             .is_address = true,
                             .object = object,
                             .region = region_flat(object->memory.start, object->memory.size)});
}

void conflicts_find_one(struct action *action, struct command *command, const struct access *access)
{
    struct access beneath = access_beneath(*access);
    struct history **history = history_of(action, &beneath);
    if (!history)
        return;
    search_for(action, command, *history, &beneath);
    history_add(history, &beneath, command);
}

/* Once, so that its later end is not blamed for the same command. */
static void check_emptying(struct action *action, const struct effect *revises)
{
    struct object *owner = action_object(action, revises->subject);
    if (!owner || !effect_says(revises, KEY_KIND, "empty"))
        return;
    check_last_use(action, owner);
    object_note_use(owner, NULL);
}

void conflicts_find(struct action *action)
{
    if (action_does(action, VERB_REVISES))
        check_emptying(action, function_effect(action->call->function, VERB_REVISES));
    ARRAY_EACH(drop, action->drops)
        check_drop(action, drop);
    if (action->command && !action->faulty_step)
        ARRAY_EACH(access, action->accesses)
            conflicts_find_one(action, action->command, access);
}

static bool waits_for(const struct command *command, const struct command *gate)
{
    return !command_is_complete(command) && clock_covers(command->before, gate);
}

void conflicts_open_gate(struct action *action, struct command *gate, bool aborts)
{
    struct space *space = action->space;
    if (command_is_complete(gate))
        return;
    if (aborts)
        ARRAY_EACH(command, space->order.pending)
            (*command)->is_void |= waits_for(*command, gate);
    /* The host saw one of the two complete before it let the other go, or the gate stands for it.
     */
    ARRAY_EACH(entry, space->held_back) {
        struct conflict *conflict = *entry;
        struct command *pair[] = {conflict->earlier_command, conflict->later_command};
        for (int i = 0; i < 2; i++) {
            if (!waits_for(pair[i], gate))
                continue;
            conflict->is_resolved |= aborts || clock_covers(pair[i]->before, pair[!i]);
            conflict->may_be_ordered |= command_may_be_complete(&space->order, pair[!i]);
        }
    }
    order_open_gate(gate);
    size_t kept = 0;
    ARRAY_EACH(entry, space->held_back) {
        struct conflict *conflict = *entry;
        if (conflict->is_resolved) {
            conflict_drop(conflict);
        } else if (command_is_gated(conflict->earlier_command) ||
                   command_is_gated(conflict->later_command)) {
            space->held_back.items[kept++] = conflict;
            continue;
        } else {
            ARRAY_PUSH(action->conflicts, *conflict);
        }
        free(conflict);
    }
    space->held_back.count = kept;
}

void conflicts_free(struct space *space)
{
    ARRAY_EACH(conflict, space->held_back) {
        conflict_drop(*conflict);
        free(*conflict);
    }
    ARRAY_FREE(space->held_back);
}
