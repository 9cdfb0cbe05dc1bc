#include "model/order/recipe.h"
#include "rules/phrases.h"

static bool is_gone(const struct action *action, struct object *object)
{
    /* The program may use what it asked for, or what a callback gave it, as long as that lives. */
    bool is_lent = object->was_handed_out && (object->children || object_is(object, ROLE_EVENT));
    return !is_lent && is_surely_dead(action, object);
}

static bool reaches_freed_memory(const struct action *action, const struct access *access)
{
    struct object *object = access->object;
    if (!object || !is_gone(action, object))
        return false;
    if (!access->is_address || access->route == BY_ARGUMENT)
        return true;
    /* Any other word among an argument's bytes may be stale padding, or a pointer of the host's. */
    if (access->route == BY_VALUE)
        return access->region.start == object->handle;
    bool cannot_be_hosts = access->side == ON_DEVICE || object->memory.is_stream_ordered ||
                           object->memory.was_seen_free || action->faulty_step;
    return region_size(&access->region) && (cannot_be_hosts || action->call->failed);
}

__attribute__((noinline)) static bool report_access(struct check *check,
                                                    const struct action *action)
{
    ARRAY_EACH(given, action->accesses) {
        struct access beneath = access_beneath(*given), *access = given;
        if (beneath.is_address && !given->is_address && beneath.object->is_released)
            access = &beneath;
        else if (!reaches_freed_memory(action, access))
            continue;
        struct finding *finding = check_fault(check, action);
        if (finding) {
            struct text message = text_deed(action, access);
            text_format(&message, ", which was already %s",
                        access->is_address ? "freed" : "released");
            finding_relate_life(check, finding, access->object);
            finding_relate_argument(check, finding, action, access);
            finding_say(finding, &message);
        }
        return true;
    }
    return false;
}

/* That is a double free. */
static bool is_dropped(const struct action *action, const struct object *object)
{
    ARRAY_EACH(drop, action->drops)
        if (drop->object == object)
            return true;
    return false;
}

static struct text text_use(const struct action *action, const struct use *use)
{
    struct text text = {0};
    text_add(&text, action->call->function->name);
    if (use->step) {
        text_add(&text, " runs ");
        text_actor(&text, use->step->origin.function, NULL);
        text_add(&text, ", which uses ");
        text_object(&text, use->object);
        return text;
    }
    const struct type *type = use->param->type;
    const struct object_type *given =
        type->object || !type->target ? type->object : type->target->object;
    bool is_parent = given && given != use->object->type && given->dependent;
    text_add(&text, is_parent ? " is given a part of " : " is given ");
    text_object(&text, use->object);
    text_format(&text, " as %s", use->param->name);
    return text;
}

__attribute__((noinline)) static void report_use(struct check *check, const struct action *action)
{
    ARRAY_EACH(use, action->uses) {
        if (!is_gone(action, use->object) || is_dropped(action, use->object))
            continue;
        struct finding *finding = check_fault(check, action);
        if (!finding)
            return;
        struct text message = text_use(action, use);
        text_add(&message, ", which was already released");
        finding_relate_life(check, finding, use->object);
        if (use->step)
            finding_relate(check, finding, "stored", use->step->origin, NULL);
        finding_say(finding, &message);
        return;
    }
}

/* It sees every call, so the rare work is kept out of it. */
static void before(struct check *check, const struct action *action)
{
    if (action->accesses.count && report_access(check, action))
        return;
    for (size_t i = 0; i < action->uses.count; i++) {
        if (action->uses.items[i].object->is_released) {
            report_use(check, action);
            return;
        }
    }
}

const struct rule rule_use_after_free = {
    .id = "use-after-free",
    .severity = SEVERITY_ERROR,
    .summary = "freed memory or a released object given to a call or a kernel",
    .explanation = "A kernel keeps its arguments but does not keep them alive, so a free between "
                   "setting an argument and the launch counts, also for a pointer inside a struct "
                   "or a lambda's captures. The host's own allocator may take over a freed "
                   "address; a copy to or from there is not reported.",
    .wrong = "sycl::free(grid, queue);\n"
             "queue.memcpy(next, grid, bytes).wait();\n",
    .right = "queue.memcpy(next, grid, bytes).wait();\n"
             "sycl::free(grid, queue);\n",
    .needs = NEEDS_EVERY_CALL,
    .before = before,
};
