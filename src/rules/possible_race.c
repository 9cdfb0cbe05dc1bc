#include "model/order/conflicts.h"
#include "rules/phrases.h"
#include "rules/pools.h"

static bool has_certain_race(const struct action *action, const struct command *command)
{
    ARRAY_EACH(conflict, action->conflicts)
        if (conflict->later_command == command && conflict_is_certain(conflict))
            return true;
    return false;
}

static void before(struct check *check, const struct action *action)
{
    const struct command *reported = NULL;
    ARRAY_EACH(conflict, action->conflicts) {
        const struct command *later = conflict->later_command;
        if (conflict->later.route != BY_FREE && later != reported &&
            !has_certain_race(action, later) && !pools_hold(check, conflict)) {
            report_conflict(check, conflict);
            reported = later;
        }
    }
}

const struct rule rule_possible_race = {
    .id = "possible-race",
    .severity = SEVERITY_WARNING,
    .summary = "a race, if a kernel writes, or if no hidden order prevents it",
    .explanation = "A tracer sees which memory a kernel is given, not what it does there. It "
                   "trusts read-only flags, const qualifiers and read accessors; OpenCL may tell "
                   "of const only with -cl-kernel-arg-info. Nor does it see "
                   "order that passes through callbacks, semaphores or another API. It is silent "
                   "in a framework's memory pool. Arguments are counted from 0.",
    .wrong = "run_queue.parallel_for(n, [=](auto i) { data[i]++; });\n"
             "copy_queue.memcpy(host, data, bytes);\n",
    .right = "sycl::event done = run_queue.parallel_for(n, [=](auto i) { data[i]++; });\n"
             "copy_queue.memcpy(host, data, bytes, done);\n",
    .needs = NEEDS_EVERY_CALL,
    .lack_of_imports = "an .atp file does not say which arguments a kernel only reads",
    .verbs = VERB_BIT(ENQUEUES) | VERB_BIT(COMPLETES),
    .before = before,
};
