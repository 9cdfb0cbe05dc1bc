#include "model/order/conflicts.h"
#include "rules/phrases.h"
#include "rules/pools.h"

static bool is_sure(const struct check *check, const struct conflict *conflict)
{
    return conflict_is_certain(conflict) ||
           (pools_are_sure_of(conflict) && pools_hold(check, conflict));
}

static void before(struct check *check, const struct action *action)
{
    const struct command *reported = NULL;
    ARRAY_EACH(conflict, action->conflicts) {
        if (conflict->later.route != BY_FREE && is_sure(check, conflict) &&
            conflict->later_command != reported) {
            report_conflict(check, conflict);
            reported = conflict->later_command;
        }
    }
    pools_follow(check, check->state, action);
}

static void at_end(struct check *check)
{
    pools_finish(check, check->state);
}

const struct rule rule_race = {
    .id = "race",
    .severity = SEVERITY_ERROR,
    .summary = "two commands touch the same bytes, one writes, and nothing orders them",
    .explanation = "Commands are ordered by an in-order queue, an event, a barrier, or a wait of "
                   "the host between them. The verdict does not depend on what the device happened"
                   " to do. A kernel counts when the other command writes all that its argument "
                   "reaches; in a framework's memory pool, the first byte of that. Arguments are "
                   "counted from 0.",
    .wrong = "copy_queue.memcpy(data, host, bytes);\n"
             "run_queue.parallel_for(n, [=](auto i) { data[i]++; });\n",
    .right = "sycl::event copied = copy_queue.memcpy(data, host, bytes);\n"
             "run_queue.parallel_for(n, copied, [=](auto i) { data[i]++; });\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(ENQUEUES) | VERB_BIT(COMPLETES),
    .state_size = sizeof(struct unread_copies),
    .before = before,
    .at_end = at_end,
};
