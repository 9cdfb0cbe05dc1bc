#include "rules/phrases.h"

static bool is_far(const struct action *action, const struct access *access)
{
    const struct queue_state *device = &object_innermost(action->queue)->queue;
    const struct memory_state *memory = &object_root(access->object)->memory;
    if (!device->knows_device || device->is_cpu)
        return false;
    if (access->route == BY_ARGUMENT)
        return memory->is_host_visible && !memory->is_allocation && !device->shares_memory;
    const struct effect *maps = function_effect(action->call->function, VERB_MAPS);
    return memory->is_write_combined && maps && effect_number(action->call, maps, KEY_FOR_READING);
}

static void after(struct check *check, const struct action *action)
{
    ARRAY_EACH(access, action->accesses) {
        if (!action->queue || !action_succeeds(action) || !object_is(access->object, ROLE_MEMORY) ||
            !is_far(action, access))
            continue;
        struct finding *finding =
            check_report(check, (struct report){.origin = origin_of(action->call),
                                                .bytes = region_size(&access->region),
                                                .time = action_time(action)});
        if (!finding)
            return;
        struct text message = text_deed(action, access);
        text_add(&message, access->route == BY_ARGUMENT
                               ? ", which lies in the host's memory"
                               : " for reading, which lies in write-combined memory");
        finding_relate_birth(check, finding, access->object);
        finding_say(finding, &message);
        return;
    }
}

const struct rule rule_slow_memory = {
    .id = "slow-memory",
    .severity = SEVERITY_ADVICE,
    .summary = "a buffer that is read from the far side of the bus",
    .explanation = "A buffer that was asked to be host-visible lies in the host's memory, and a "
                   "device with its own memory reaches it slowly. The other way round, the host "
                   "reads write-combined device memory at a crawl.",
    .wrong = "cl_mem table = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);\n"
             "clSetKernelArg(kernel, 0, sizeof table, &table);\n",
    .right = "cl_mem table = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, NULL, NULL);\n"
             "clSetKernelArg(kernel, 0, sizeof table, &table);\n",
    .verbs = VERB_BIT(LAUNCHES) | VERB_BIT(MAPS),
    .after = after,
};
