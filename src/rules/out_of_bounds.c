#include "rules/phrases.h"

static void text_excess(struct text *text, const struct access *access)
{
    const struct memory_state *memory = &access->object->memory;
    if (memory->is_image) {
        const uint64_t *pixels = memory->extras->pixels;
        text_format(text, ", outside its %lu x %lu x %lu pixels", pixels[0],
                    pixels[1] ? pixels[1] : 1, pixels[2] ? pixels[2] : 1);
        return;
    }
    text_add(text, ", and passes its end by ");
    text_size(text, region_end(&access->region) - (memory->start + memory->size));
}

/* What follows an allocation may be the host's, unless the runtime refuses the call. */
static struct access from_one_past_end(const struct action *action, struct access access)
{
    if (access.object || !access.is_address || access.is_null || !action->call->failed ||
        !region_size(&access.region))
        return access;
    access.object = space_find_address(action->space, access.region.start - 1);
    access.passes_end = access.object != NULL;
    return access;
}

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(each, action->accesses) {
        struct access access = from_one_past_end(action, *each);
        if (!access.passes_end || access.object->is_released)
            continue;
        struct finding *finding = check_fault(check, action);
        if (!finding)
            return;
        struct text message = text_deed(action, &access);
        text_excess(&message, &access);
        finding_relate_birth(check, finding, access.object);
        finding_say(finding, &message);
        return;
    }
}

const struct rule rule_out_of_bounds = {
    .id = "out-of-bounds",
    .severity = SEVERITY_ERROR,
    .summary = "a copy, fill, map, prefetch or advice that passes the end of its memory",
    .explanation = "The range is worked out from the call's offset and size, or from its origin, "
                   "region and pitches. Accesses inside a kernel cannot be seen.",
    .wrong = "int *data = sycl::malloc_device<int>(n, queue);\n"
             "queue.memset(data + 1, 0, n * sizeof(int));\n",
    .right = "int *data = sycl::malloc_device<int>(n, queue);\n"
             "queue.memset(data, 0, n * sizeof(int));\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = RANGES_VERBS,
    .before = before,
};
