#include "rules/leaks.h"
#include "rules/phrases.h"

static void report(struct check *check, struct object *object)
{
    if (object_is(object, ROLE_MEMORY))
        return;
    struct report leak = leak_report(object);
    leak.is_warning = leak.repeats_are_error =
        !object_is(object, ROLE_EVENT) && !object_is(object, ROLE_OTHER);
    struct finding *finding = check_report(check, leak);
    if (!finding)
        return;
    struct text message = {0};
    text_object(&message, object);
    text_add(&message, " was never released");
    leak_finish(check, finding, object, &message);
}

static void at_end(struct check *check)
{
    leaks_each(check, report);
}

const struct rule rule_object_leak = {
    .id = "object-leak",
    .severity = SEVERITY_ERROR,
    .summary = "an event, queue or other object that the program never released",
    .explanation = "A single context, queue, program or kernel from one place is only a warning, "
                   "since it does not grow with the run. SYCL objects that are left because the "
                   "program called exit() do not count. Where a leaked SYCL buffer or queue keeps "
                   "other objects alive, those are not shown.",
    .wrong = "cl_event done;\n"
             "clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);\n"
             "clWaitForEvents(1, &done);\n",
    .right = "cl_event done;\n"
             "clEnqueueMarkerWithWaitList(queue, 0, NULL, &done);\n"
             "clWaitForEvents(1, &done);\n"
             "clReleaseEvent(done);\n",
    .needs = NEEDS_NORMAL_END,
    .at_end = at_end,
};
