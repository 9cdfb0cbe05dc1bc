#include "rules/phrases.h"

/* For each object, its last copy that nothing has read. Any kernel may reach an allocation through
 * a pointer in memory, so a launch counts as a read of them all. */
struct unread {
    struct object *root;
    struct region region;
    struct report copy;
    uint64_t launches;
};

struct state {
    struct unread latest; /* most are read or freed before the next copy, and need no map */
    struct map unread;
    uint64_t launches;
};

static void unread_free(void *unread)
{
    object_drop(((struct unread *)unread)->root);
    free(unread);
}

static struct unread *unread_of(struct state *state, const struct object *root)
{
    if (state->latest.root == root)
        return &state->latest;
    return state->unread.entries ? map_get_number(&state->unread, (uintptr_t)root) : NULL;
}

static struct unread *add_unread(struct state *state, struct object *root)
{
    struct unread *latest = &state->latest;
    if (latest->root)
        *map_slot_number(&state->unread, (uintptr_t)latest->root) =
            memory_copy(latest, sizeof *latest);
    latest->root = object_hold(root);
    return latest;
}

static void forget_latest(struct state *state)
{
    object_drop(state->latest.root);
    state->latest.root = NULL;
}

static void forget(struct state *state, struct object *root)
{
    struct unread *unread = object_is(root, ROLE_MEMORY) ? unread_of(state, root) : NULL;
    if (unread == &state->latest) {
        forget_latest(state);
    } else if (unread) {
        map_remove(&state->unread, &root, sizeof root);
        unread_free(unread);
    }
}

static void forget_all(struct check *check)
{
    struct state *state = check->state;
    forget_latest(state);
    map_clear(&state->unread, unread_free);
}

static void report_overwritten(struct check *check, const struct unread *unread,
                               const struct action *action)
{
    struct finding *finding = check_report(check, unread->copy);
    if (!finding)
        return;
    struct text message = {0};
    text_format(&message, "%s copies ", unread->copy.origin.function->name);
    text_size(&message, unread->copy.bytes);
    text_add(&message, " to ");
    text_object_with_kind(&message, unread->root);
    text_add(&message, ", which is overwritten there before anything reads it");
    finding_relate(check, finding, "overwritten", origin_of(action->call), NULL);
    finding_say(finding, &message);
}

static struct report cost_of(const struct action *action)
{
    return (struct report){.origin = origin_of(action->call),
                           .bytes = action_copy(action)->bytes,
                           .time = action_copy_time(action)};
}

/* The host cannot read it without a command. An image made on it could. */
static bool is_private(const struct object *root)
{
    return root->memory.kind == MEMORY_DEVICE && !root->is_released && !root->is_shared &&
           !root->parent && !root->children && !(root->memory.extras && root->memory.extras->host);
}

static void see_write(struct check *check, const struct action *action, const struct access *access)
{
    struct state *state = check->state;
    struct object *root = object_root(access->object);
    struct unread *last = unread_of(state, root);
    if (last && (!access->is_address || last->launches == state->launches) &&
        region_covers(&access->region, &last->region))
        report_overwritten(check, last, action);
    if (!action_copy(action) || !is_private(root) || !region_size(&access->region)) {
        forget(state, root);
        return;
    }
    if (!last)
        last = add_unread(state, root);
    *last = (struct unread){root, access->region, cost_of(action), state->launches};
}

static void check_own_storage(struct check *check, const struct action *action)
{
    if (!action_copy(action))
        return;
    const struct access *from = action_range(action, ACCESS_READ),
                        *to = action_range(action, ACCESS_WRITE);
    if (!from || !to || from->is_address == to->is_address || space_is_driven(action->space))
        return;
    const struct access *host = from->is_address ? from : to,
                        *buffer = from->is_address ? to : from;
    const struct memory_extras *extras =
        buffer->object ? object_root(buffer->object)->memory.extras : NULL;
    if (!extras || !extras->host || extras->host + buffer->region.start != host->region.start)
        return;
    struct finding *finding = check_report(check, cost_of(action));
    if (!finding)
        return;
    struct text message = text_deed(action, buffer);
    text_add(&message, ", which was made on that very host memory; a map would need no copy");
    finding_relate_birth(check, finding, buffer->object);
    finding_say(finding, &message);
}

static void before(struct check *check, const struct action *action)
{
    struct state *state = check->state;
    ARRAY_EACH(drop, action->drops)
        forget(state, drop->object);
    if (!action->command)
        return;
    state->launches += action_does(action, VERB_LAUNCHES);
    /* Such a command may read anything. */
    if (action_does(action, VERB_RUNS) || action_does(action, VERB_OBSCURES))
        forget_all(check);
    check_own_storage(check, action);
    ARRAY_EACH(access, action->accesses) {
        if (!object_is(access->object, ROLE_MEMORY))
            continue;
        if (access->route == BY_CALL && access->mode == ACCESS_WRITE && !action->conflicts.count)
            see_write(check, action, access);
        else
            forget(state, object_root(access->object));
    }
}

const struct rule rule_redundant_transfer = {
    .id = "redundant-transfer",
    .severity = SEVERITY_ADVICE,
    .summary = "a copy that is overwritten unread, or that moves a buffer onto itself",
    .explanation = "A copy into device memory is wasted if another copy or a fill covers it before"
                   " any kernel, copy or map could read it. A copy between a buffer and the very "
                   "host memory that it was made on is better done by mapping.",
    .wrong = "queue.memcpy(device, zeros, bytes);\n"
             "queue.memcpy(device, input, bytes);\n",
    .right = "queue.memcpy(device, input, bytes);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(ENQUEUES) | VERB_BIT(RELEASES) | VERB_BIT(FREES),
    .state_size = sizeof(struct state),
    .before = before,
    .at_end = forget_all,
};
