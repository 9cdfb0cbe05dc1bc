#include "rules/phrases.h"

static bool is_wrong_kind(const struct action *action, const struct access *access)
{
    return action_does(action, VERB_CREATES) && access->is_address &&
           access->object->memory.kind == MEMORY_DEVICE;
}

/* To a copy, another context's host memory is the host's like any other. */
static bool is_in_wrong_context(const struct action *action, const struct access *access)
{
    const struct object *own = action->queue ? action->queue->context : NULL,
                        *other = access->object->context;
    if (own && other && own->type->unified)
        return own != other && access->route == BY_ARGUMENT && !own->has_peers &&
               !action->space->has_blurred_contexts && access->object->memory.kind == MEMORY_DEVICE;
    return access->route != BY_VALUE && access->object->memory.kind != MEMORY_HOST &&
           contexts_differ(own, other);
}

/* With unified addresses a runtime may not mind, so it must have refused the call. */
static bool is_on_wrong_side(const struct action *action, const struct access *access)
{
    if (!action->call->failed || access->is_null || !region_size(&access->region))
        return false;
    return access->object ? access->side == ON_HOST && access->object->memory.kind == MEMORY_DEVICE
                          : access->side == ON_DEVICE && !action->space->process->has_gap;
}

/* False if nothing is wrong. */
static bool describe(struct text *text, const struct action *action, const struct access *access)
{
    bool is_known = object_is(access->object, ROLE_MEMORY) && !access->object->is_released;
    if ((is_known || !access->object) && is_on_wrong_side(action, access)) {
        text_format(text, ", where it needs %s memory", access->object ? "host" : "device");
    } else if (is_known && is_wrong_kind(action, access)) {
        text_add(text, " as host storage, which the host cannot read");
    } else if (is_known && is_in_wrong_context(action, access)) {
        text_add(text, ", which belongs to ");
        text_object(text, access->object->context);
        text_add(text, ", on a queue of ");
        text_object(text, action->queue->context);
    }
    return text->size;
}

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(access, action->accesses) {
        struct text fault = {0};
        if (!describe(&fault, action, access))
            continue;
        struct finding *finding =
            check_is_explained(check, action) ? NULL : check_fault(check, action);
        if (finding) {
            struct text message = text_deed(action, access);
            text_bytes(&message, fault.data, fault.size);
            if (access->object)
                finding_relate_birth(check, finding, access->object);
            finding_say(finding, &message);
        }
        text_free(&fault);
        return;
    }
}

const struct rule rule_wrong_memory = {
    .id = "wrong-memory",
    .severity = SEVERITY_ERROR,
    .summary = "memory of a kind or context that the call cannot use",
    .explanation = "The host cannot read device memory, so that cannot be a buffer's host storage."
                   " A queue can use only the buffers and the device or shared memory of its own "
                   "context.",
    .wrong = "int *data = sycl::malloc_device<int>(n, queue);\n"
             "sycl::buffer<int> buffer(data, n);\n",
    .right = "int *data = sycl::malloc_host<int>(n, queue);\n"
             "sycl::buffer<int> buffer(data, n);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = RANGES_VERBS | VERB_BIT(LAUNCHES),
    .before = before,
};
