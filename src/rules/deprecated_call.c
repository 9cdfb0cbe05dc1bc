#include "rules/phrases.h"

static void after(struct check *check, const struct action *action)
{
    const struct function *function = action->call->function;
    struct finding *finding = check_report(
        check, (struct report){.origin = origin_of(action->call), .time = action_time(action)});
    if (!finding)
        return;
    struct text message = {0};
    const char *successor = effect_word(function_effect(function, VERB_DEPRECATED), KEY_SUCCESSOR);
    text_format(&message, "%s is deprecated%s%s", function->name, *successor ? "; use " : "",
                successor);
    finding_say(finding, &message);
}

const struct rule rule_deprecated_call = {
    .id = "deprecated-call",
    .severity = SEVERITY_ADVICE,
    .summary = "a deprecated function",
    .explanation = "It still works, but a later version of the API may drop it. The finding names "
                   "its successor.",
    .wrong = "queue = clCreateCommandQueue(context, device, 0, NULL);\n",
    .right = "queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);\n",
    .verbs = VERB_BIT(DEPRECATED),
    .after = after,
};
