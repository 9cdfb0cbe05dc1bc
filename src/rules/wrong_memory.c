#include "rules/phrases.h"

static bool is_wrong_kind(const struct action *action, const struct access *access)
{
    return action_does(action, VERB_CREATES) && access->is_address &&
           access->object->memory.kind == MEMORY_DEVICE;
}

/* To a copy, another context's host memory is the host's like any other. */
static bool is_in_wrong_context(const struct action *action, const struct access *access)
{
    return action->queue && access->route != BY_VALUE &&
           access->object->memory.kind != MEMORY_HOST &&
           contexts_differ(action->queue->context, access->object->context);
}

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(access, action->accesses) {
        if (!object_is(access->object, ROLE_MEMORY) || access->object->is_released ||
            (!is_wrong_kind(action, access) && !is_in_wrong_context(action, access)))
            continue;
        struct finding *finding = check_fault(check, action, false);
        if (!finding)
            return;
        struct text message = text_deed(action, access);
        if (is_wrong_kind(action, access)) {
            text_add(&message, " as host storage, which the host cannot read");
        } else {
            text_add(&message, ", which belongs to ");
            text_object(&message, access->object->context);
            text_add(&message, ", on a queue of ");
            text_object(&message, action->queue->context);
        }
        finding_relate_birth(check, finding, access->object);
        finding_say(finding, &message);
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
