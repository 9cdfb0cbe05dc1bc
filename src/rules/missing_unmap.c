#include "rules/phrases.h"

static const struct mapping *mapping_in(const struct object *object, const struct access *access)
{
    /* The host and the device see such an allocation alike, mapped or not. */
    if (!object->memory.extras || (object->memory.is_allocation && object->memory.is_host_visible))
        return NULL;
    bool is_sure_write = access->mode == ACCESS_WRITE && !access_is_kernels(access);
    ARRAY_EACH(mapping, object->memory.extras->mappings)
        if ((mapping->for_writing || is_sure_write) &&
            regions_overlap(&mapping->region, &access->region))
            return mapping;
    return NULL;
}

static void report(struct check *check, const struct action *action, const struct mapping *mapping,
                   struct object *object, struct text message)
{
    struct finding *finding =
        check_report(check, (struct report){.origin = origin_of(action->call)});
    if (finding) {
        text_format(&message, " while it is mapped for %s",
                    mapping->for_writing ? "writing" : "reading");
        finding_relate(check, finding, "mapped", mapping->origin, NULL);
        finding_relate_birth(check, finding, object);
        finding_say(finding, &message);
    }
    text_free(&message);
}

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(access, action->accesses) {
        struct object *object = access->object;
        if (!object_is(object, ROLE_MEMORY) || object->is_released ||
            access->mode == ACCESS_TOUCH || access->route == BY_MAPPING ||
            access->route == BY_VALUE || space_is_driven(action->space))
            continue;
        const struct mapping *mapping = mapping_in(object, access);
        if (mapping || (mapping = mapping_in(object_root(object), access))) {
            report(check, action, mapping, object, text_deed(action, access));
            return;
        }
    }
}

/* An allocation may be freed while mapped: opencl.hpp's own allocator does that. */
static void after(struct check *check, const struct action *action)
{
    ARRAY_EACH(drop, action->drops) {
        struct object *object = drop->object;
        if (!drop->took_effect || !object_is(object, ROLE_MEMORY) || !object->is_released ||
            !object->memory.extras || !object->memory.extras->mappings.count ||
            object->memory.is_allocation || space_is_driven(action->space))
            continue;
        struct text message = {0};
        text_object_with_kind(&message, object);
        text_add(&message, " is released");
        report(check, action, object->memory.extras->mappings.items, object, message);
    }
}

const struct rule rule_missing_unmap = {
    .id = "missing-unmap",
    .severity = SEVERITY_WARNING,
    .summary = "memory used or released while it is mapped",
    .explanation = "While a range is mapped for writing, no command may touch it. While it is "
                   "mapped for reading, none may write it. On a CPU this often works; on a device "
                   "with its own memory the two copies part.",
    .wrong = "float *host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, ...);\n"
             "clEnqueueNDRangeKernel(queue, kernel, ...);\n",
    .right = "float *host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, ...);\n"
             "clEnqueueUnmapMemObject(queue, buffer, host, 0, NULL, NULL);\n"
             "clEnqueueNDRangeKernel(queue, kernel, ...);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = RANGES_VERBS | VERB_BIT(LAUNCHES) | VERB_BIT(RELEASES),
    .before = before,
    .after = after,
};
