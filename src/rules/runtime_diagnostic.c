#include "base/hash.h"
#include "rules/phrases.h"

/* The runtime can deliver one exception twice. */
struct last_diagnostic {
    uint32_t thread;
    uint64_t sequence, hash;
};

static bool is_repeat(struct last_diagnostic *last, const struct call *call, const char *text)
{
    struct last_diagnostic next = {call->thread->number, call->sequence,
                                   hash_bytes(call->site, text, strlen(text))};
    bool repeats =
        last->thread == next.thread && last->sequence == next.sequence && last->hash == next.hash;
    *last = next;
    return repeats;
}

static void before(struct check *check, const struct action *action)
{
    if (check_is_explained(check, action))
        return;
    char *text = operand_string(action->call,
                                function_effect(action->call->function, VERB_REPORTS)->subject);
    bool is_new = text && !is_repeat(check->state, action->call, text);
    struct finding *finding =
        is_new ? check_report(check, (struct report){.origin = origin_of(action->call)}) : NULL;
    if (finding) {
        struct text message = {0};
        size_t first_line = strcspn(text, "\n");
        text_safe_bytes(&message, text, first_line);
        finding->log = text[first_line] ? memory_string(text + first_line + 1) : NULL;
        finding_say(finding, &message);
    }
    free(text);
}

const struct rule rule_runtime_diagnostic = {
    .id = "runtime-diagnostic",
    .severity = SEVERITY_WARNING,
    .summary = "an error that the SYCL runtime reported",
    .explanation = "The runtime reports each exception that it throws, whether or not the program "
                   "catches it. Where another rule knows the cause, that rule is reported instead.",
    .wrong = "queue.parallel_for(sycl::nd_range<1>(10, 3), kernel);\n",
    .right = "queue.parallel_for(sycl::nd_range<1>(12, 3), kernel);\n",
    .verbs = VERB_BIT(REPORTS),
    .state_size = sizeof(struct last_diagnostic),
    .before = before,
};
