#include "rules/phrases.h"

static void before(struct check *check, const struct action *action)
{
    struct object *kernel = action->kernel;
    /* A higher API, or a function without a description, may have set them unseen. */
    if (!kernel || !kernel->kernel.knows_argument_count || kernel->is_released ||
        kernel->is_beneath || kernel->is_shared ||
        (action->space->has_unseen_functions && !action->call->failed))
        return;
    ARRAY_EACH(argument, kernel->kernel.arguments) {
        if (argument->kind != ARGUMENT_UNSET)
            continue;
        struct finding *finding = check_fault(check, action);
        if (!finding)
            return;
        struct text message = {0};
        text_actor(&message, action->call->function, kernel);
        text_format(&message, " is launched, but its argument %td was never set",
                    argument - kernel->kernel.arguments.items);
        finding_relate_birth(check, finding, kernel);
        finding_say(finding, &message);
        return;
    }
}

const struct rule rule_unset_kernel_arg = {
    .id = "unset-kernel-arg",
    .severity = SEVERITY_ERROR,
    .summary = "a launch with an argument that was never set",
    .explanation = "Every argument must be set once before the first launch. A set that the "
                   "runtime refused does not count, and a clone has the arguments that its "
                   "original had.",
    .wrong = "clSetKernelArg(kernel, 0, sizeof in, &in);\n"
             "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL);\n",
    .right = "clSetKernelArg(kernel, 0, sizeof in, &in);\n"
             "clSetKernelArg(kernel, 1, sizeof out, &out);\n"
             "clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL);\n",
    .needs = NEEDS_EVERY_CALL,
    .lack_of_imports = "an .atp file does not say how many arguments a kernel has",
    .verbs = VERB_BIT(LAUNCHES),
    .before = before,
};
