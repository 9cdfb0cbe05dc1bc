#include "format/recording.h"
#include "rules/phrases.h"

enum { LANES = 32, SMALL_GROUP = 64 };
/* An imported trace does not say how large its GPU is. It is one of AMD's of that time. */
enum { IMPORTED_LANES = 64, IMPORTED_ITEMS = 40 * IMPORTED_LANES };

static uint64_t volume(const uint64_t sizes[3])
{
    return saturated_product(sizes[0], saturated_product(sizes[1], sizes[2]));
}

enum flaw { NO_FLAW, FEW_GROUPS, FEW_ITEMS, RAGGED_GROUP };

static enum flaw find_imported_flaw(uint64_t global, uint64_t local)
{
    return global < IMPORTED_ITEMS ? FEW_ITEMS : local % IMPORTED_LANES ? RAGGED_GROUP : NO_FLAW;
}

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
    if (!action->queue || !action->kernel || !action_succeeds(action))
        return;
    struct queue_state facts = object_innermost(action->queue)->queue, *device = &facts;
    if (!facts.knows_device && action->queue->context)
        facts.compute_units = action->queue->context->compute_units;
    struct launch_shape shape = action_shape(action);
    uint64_t global = volume(shape.global), local = volume(shape.local);
    bool is_imported =
        facts.knows_device && !facts.is_cpu && check->process->process->recording->imported_into;
    /* A task has no size. */
    const struct effect *launches = function_effect(action->call->function, VERB_LAUNCHES);
    if (is_imported && launches && !launches->operands[KEY_GLOBAL])
        global = 1;
    enum flaw flaw = is_imported                         ? find_imported_flaw(global, local)
                     : global > 1 && facts.compute_units ? find_flaw(device, global, local)
                                                         : NO_FLAW;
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
            local, is_imported ? IMPORTED_LANES : LANES, SMALL_GROUP);
    else if (is_imported)
        text_format(&message, " has %lu work-item%s; a GPU needs about %d to be busy", global,
                    plural(global), IMPORTED_ITEMS);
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
                   "work-item is taken to be meant, except in an .atp trace.",
    .wrong = "queue.parallel_for(sycl::nd_range<1>(n, 1), kernel);\n",
    .right = "queue.parallel_for(sycl::nd_range<1>(n, 256), kernel);\n",
    .verbs = VERB_BIT(LAUNCHES),
    .after = after,
};
