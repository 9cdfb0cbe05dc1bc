#include "format/recording.h"
#include "rules/phrases.h"

/* A library, or a stripped program, may have a front inside that no name shows. */
static bool is_users_own(const struct check *check, const struct call *call)
{
    const struct place *place = check_place(check, origin_of(call));
    return place->caller == FRAME_USER && place->caller_frame->function && !place->front_call;
}

static void say_failure(struct finding *finding, const struct action *action)
{
    const struct call *call = action->call;
    struct text message = {0};
    const struct constant *status = call_failure(call);
    text_safe(&message, call->function->name);
    if (status)
        text_format(&message, " failed with %s", status->name);
    else if (call->status)
        text_format(&message, " failed with status %d", (int)call->status);
    else
        text_add(&message, " returned NULL");
    finding->log = memory_string(action->build_log);
    finding_say(finding, &message);
}

/* A refusal may be the answer that the program asked for. RCP lists each, so its traces keep that,
 * as advice. */
static void report_refusal(struct check *check, const struct action *action)
{
    /* As a warning it is folded apart from the function's real failures. */
    struct finding *finding = check_report(check, (struct report){.origin = origin_of(action->call),
                                                                  .is_warning = true,
                                                                  .time = action_time(action)});
    if (!finding)
        return;
    finding->severity = SEVERITY_ADVICE;
    say_failure(finding, action);
}

static void after(struct check *check, const struct action *action)
{
    const struct call *call = action->call;
    if (check_is_explained(check, action))
        return;
    if (!call_is_error(call)) {
        if (call->status && check->process->process->recording->imported_into)
            report_refusal(check, action);
        return;
    }
    if (call_excuse(call) == EXCUSE_RETRIED && !is_users_own(check, call))
        return;
    /* Once the device has failed, every call fails alike. */
    uint32_t *broken_by = check->state;
    if (call_excuse(call) == EXCUSE_BROKEN && *broken_by == call->status)
        return;
    /* A higher API deals with a failure or raises it, except that it hands on a null allocation. */
    if (space_is_driven(action->space) && !action_does(action, VERB_ALLOCATES))
        return;
    struct finding *finding = check_fault(check, action);
    if (!finding)
        return;
    if (call_excuse(call) == EXCUSE_BROKEN)
        *broken_by = call->status;
    say_failure(finding, action);
}

const struct rule rule_failed_call = {
    .id = "failed-call",
    .severity = SEVERITY_WARNING,
    .summary = "a call that returned an error",
    .explanation = "Polls and questions about capabilities are not errors. Where another rule "
                   "knows why the call failed, that rule is reported instead. A failed build shows"
                   " the compiler's log.",
    .wrong = "clSetKernelArg(kernel, 0, sizeof(int), &buffer);\n",
    .right = "clSetKernelArg(kernel, 0, sizeof buffer, &buffer);\n",
    .sees_only_failures = true,
    .state_size = sizeof(uint32_t),
    .after = after,
};
