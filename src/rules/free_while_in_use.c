#include "rules/phrases.h"

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(conflict, action->conflicts) {
        if (conflict->later.route != BY_FREE || conflict->may_be_ordered)
            continue;
        const struct command *earlier = conflict->earlier_command,
                             *queued = conflict->later_command;
        struct finding *finding = check_report(
            check, (struct report){.origin = queued ? queued->origin : origin_of(action->call),
                                   .is_warning = conflict->earlier.route == BY_VALUE});
        if (!finding)
            return;
        struct text message = {0}, help = {0};
        text_object_with_kind(&message, conflict->later.object);
        text_add(&message, object_is(conflict->later.object, ROLE_MEMORY) ? " is freed while "
                           : action_does(action, VERB_REVISES)            ? " is reset while "
                                                                          : " is destroyed while ");
        text_command_actor(check, &message, earlier);
        text_add(&message, " may still be using it");
        text_add(&help, "first wait for that command, or for ");
        text_object(&help, earlier->queue);
        finding->help = text_take(&help);
        finding_relate_earlier(check, finding, "used", conflict);
        finding_say(finding, &message);
        return;
    }
}

const struct rule rule_free_while_in_use = {
    .id = "free-while-in-use",
    .severity = SEVERITY_ERROR,
    .summary =
        "memory freed, or an object destroyed, while work that uses it is not known to be done",
    .explanation = "Some frees neither wait for the device nor put the free off. The program must "
                   "first wait for every command that uses the memory, whether or not the device "
                   "happens to be finished. Releasing a buffer is always safe. "
                   "It is a warning if the pointer was only inside an argument's bytes.",
    .wrong = "queue.memset(data, 0, bytes);\n"
             "sycl::free(data, queue);\n",
    .right = "queue.memset(data, 0, bytes).wait();\n"
             "sycl::free(data, queue);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(FREES) | VERB_BIT(DESTROYS) | VERB_BIT(REVISES) | VERB_BIT(COMPLETES),
    .before = before,
};
