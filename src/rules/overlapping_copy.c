#include "rules/phrases.h"

static bool share_storage(const struct access *a, const struct access *b)
{
    if (a->is_address || b->is_address)
        return a->is_address && b->is_address && !a->is_null && !b->is_null;
    return a->object && b->object && object_root(a->object) == object_root(b->object);
}

static void before(struct check *check, const struct action *action)
{
    const struct access *from = action_range(action, ACCESS_READ),
                        *to = action_range(action, ACCESS_WRITE);
    /* A range that passes its end is another rule's, whatever it runs into. */
    if (!from || !to || from->passes_end || to->passes_end || !share_storage(from, to) ||
        !regions_overlap(&from->region, &to->region))
        return;
    struct finding *finding = check_fault(check, action);
    if (!finding)
        return;
    struct text message = text_deed(action, from);
    text_add(&message, " and ");
    text_access(&message, to);
    text_add(&message, ", and the two overlap");
    if (to->object)
        finding_relate_birth(check, finding, to->object);
    finding_say(finding, &message);
}

const struct rule rule_overlapping_copy = {
    .id = "overlapping-copy",
    .severity = SEVERITY_ERROR,
    .summary = "a copy whose source and destination overlap",
    .explanation = "A device copies in no set order, so the result is undefined. Two sub-buffers "
                   "of one buffer overlap where their ranges do.",
    .wrong = "queue.memcpy(data + 1, data, bytes);\n",
    .right = "queue.memcpy(spare, data, bytes).wait();\n"
             "queue.memcpy(data + 1, spare, bytes);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(READS),
    .before = before,
};
