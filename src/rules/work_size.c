#include "rules/phrases.h"

enum { LANES = 32, SMALL_GROUP = 64 };

/* 0 if the call does not give it. */
static uint64_t volume(const struct action *action, const struct effect *launches, enum key key)
{
    struct numbers sizes = operand_numbers(action->call, launches->operands[key]);
    uint64_t product = !sizes.is_over;
    for (uint64_t size; numbers_next(&sizes, &size);)
        product = saturated_product(product, size);
    return product;
}

enum flaw { NO_FLAW, FEW_GROUPS, FEW_ITEMS, RAGGED_GROUP };

static enum flaw find_flaw(const struct queue_state *device, uint64_t global, uint64_t local)
{
    if (local && 2 * (global / local) <= device->compute_units)
        return FEW_GROUPS;
    if (device->is_cpu)
        return NO_FLAW;
    if (global < (uint64_t)device->compute_units * LANES)
        return FEW_ITEMS;
    return local % LANES || (local && local < SMALL_GROUP) ? RAGGED_GROUP : NO_FLAW;
}

static void after(struct check *check, const struct action *action)
{
    const struct queue_state *device =
        action->queue ? &object_innermost(action->queue)->queue : NULL;
    if (!device || !device->knows_device || !action->kernel || !action_succeeds(action))
        return;
    const struct effect *launches = function_effect(action->call->function, VERB_LAUNCHES);
    uint64_t global = volume(action, launches, KEY_GLOBAL),
             local = volume(action, launches, KEY_LOCAL);
    enum flaw flaw = global > 1 ? find_flaw(device, global, local) : NO_FLAW;
    struct finding *finding =
        flaw ? check_report(check, (struct report){.origin = origin_of(action->call),
                                                   .time = action_time(action)})
             : NULL;
    if (!finding)
        return;
    struct text message = {0};
    text_actor(&message, action->call->function, action->kernel);
    if (flaw == RAGGED_GROUP)
        text_format(
            &message,
            " has work-groups of %lu; a multiple of %d, from %d on, keeps a GPU's lanes busy",
            local, LANES, SMALL_GROUP);
    else
        text_format(&message, " has %lu work-%s%s for %u compute units",
                    flaw == FEW_GROUPS ? global / local : global,
                    flaw == FEW_GROUPS ? "group" : "item",
                    plural(flaw == FEW_GROUPS ? global / local : global), device->compute_units);
    finding_say(finding, &message);
}

const struct rule rule_work_size = {
    .id = "work-size",
    .severity = SEVERITY_ADVICE,
    .summary = "a launch shape that leaves most of the device idle",
    .explanation = "A work-group runs on one compute unit, so a launch needs at least as many "
                   "groups as the device has units. A GPU also runs work-items in lock step, 32 or"
                   " 64 at a time, so its groups should be multiples of that. A launch of one "
                   "work-item is taken to be meant.",
    .wrong = "queue.parallel_for(sycl::nd_range<1>(n, 1), kernel);\n",
    .right = "queue.parallel_for(sycl::nd_range<1>(n, 256), kernel);\n",
    .verbs = VERB_BIT(LAUNCHES),
    .after = after,
};
