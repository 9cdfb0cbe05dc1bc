#include "rules/phrases.h"

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(drop, action->drops) {
        struct object *object = drop->object;
        if (!object || object->handle != drop->address || !is_surely_dead(action, object))
            continue;
        struct finding *finding = check_fault(check, action);
        if (!finding)
            return;
        struct text message = {0};
        const char *verb = drop->effect->verb == VERB_FREES ? "freed" : "released";
        text_object_with_kind(&message, object);
        text_format(&message, " is %s again by %s, after it was already %s", verb,
                    action->call->function->name, verb);
        finding_relate_life(check, finding, object);
        finding_say(finding, &message);
        return;
    }
}

const struct rule rule_double_free = {
    .id = "double-free",
    .severity = SEVERITY_ERROR,
    .summary = "memory freed twice, or an object released more often than it was owned",
    .explanation = "A create or a retain gives the program one reference, and a release takes one."
                   " Many runtimes do not notice one release too many, and crash later or free "
                   "somebody else's object.",
    .wrong = "clReleaseMemObject(buffer);\n"
             "clReleaseMemObject(buffer);\n",
    .right = "clRetainMemObject(buffer);\n"
             "clReleaseMemObject(buffer);\n"
             "clReleaseMemObject(buffer);\n",
    .needs = NEEDS_LIFETIMES,
    .verbs = VERB_BIT(RELEASES) | VERB_BIT(DESTROYS) | VERB_BIT(FREES),
    .before = before,
};
