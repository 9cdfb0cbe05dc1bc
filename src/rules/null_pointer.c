#include "rules/phrases.h"

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(access, action->accesses) {
        bool is_argument = access_is_kernels(access);
        if (!access->is_null || (!is_argument && !region_size(&access->region)))
            continue;
        struct finding *finding =
            is_argument ? check_report(check, (struct report){.origin = origin_of(action->call),
                                                              .is_warning = true})
                        : check_fault(check, action);
        if (!finding)
            return;
        struct text message = text_deed(action, access);
        finding_relate_argument(check, finding, action, access);
        finding_say(finding, &message);
        return;
    }
}

const struct rule rule_null_pointer = {
    .id = "null-pointer",
    .severity = SEVERITY_ERROR,
    .summary = "null where memory is required",
    .explanation = "Most often an allocation failed and nobody looked. A range of no bytes may be "
                   "null. A null kernel argument is legal, so it is only a warning.",
    .wrong = "int *data = sycl::malloc_device<int>(huge, queue);\n"
             "queue.memset(data, 0, huge);\n",
    .right = "int *data = sycl::malloc_device<int>(huge, queue);\n"
             "if (data)\n"
             "    queue.memset(data, 0, huge);\n",
    .verbs = RANGES_VERBS | VERB_BIT(LAUNCHES),
    .before = before,
};
