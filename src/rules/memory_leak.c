#include "rules/leaks.h"
#include "rules/phrases.h"

static void report(struct check *check, struct object *object)
{
    if (!object_is(object, ROLE_MEMORY))
        return;
    struct report leak = leak_report(object);
    leak.bytes = object->memory.size;
    struct finding *finding = check_report(check, leak);
    if (!finding)
        return;
    struct text message = {0};
    text_object_with_kind(&message, object);
    if (object->memory.size) {
        text_add(&message, " of ");
        text_size(&message, object->memory.size);
    }
    text_add(&message, object->memory.is_allocation ? " was never freed" : " was never released");
    if (object->type->scoped && space_is_driven(object->space))
        finding->help = memory_string("this is its first use, at which the runtime allocates it; a "
                                      "copy of it was never destroyed");
    leak_finish(check, finding, object, &message);
}

static void at_end(struct check *check)
{
    leaks_each(check, report);
}

const struct rule rule_memory_leak = {
    .id = "memory-leak",
    .severity = SEVERITY_ERROR,
    .summary = "memory, a buffer or an image that the program never freed",
    .explanation = "It is shown where it was allocated. What a runtime keeps for itself does not "
                   "count, nor does anything in a process that was killed or left by _exit or "
                   "exec. Frees in static destructors and atexit handlers count as frees.",
    .wrong = "float *data = sycl::malloc_shared<float>(n, queue);\n"
             "return 0;\n",
    .right = "float *data = sycl::malloc_shared<float>(n, queue);\n"
             "sycl::free(data, queue);\n"
             "return 0;\n",
    .needs = NEEDS_NORMAL_END,
    .at_end = at_end,
};
