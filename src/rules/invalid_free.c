#include "rules/phrases.h"

/* Memory from another API, or from before a fork or a gap, is no stranger. */
static bool is_surely_foreign(const struct action *action, uint64_t address)
{
    const struct process_model *process = action->space->process;
    if (process->has_gap)
        return false;
    ARRAY_EACH(space, process->spaces) {
        const struct object *object = space_find_address(*space, address);
        if (object && !object->is_released)
            return false;
    }
    return action->call->failed || (!(process->process->control.flags & PROCESS_FORKED) &&
                                    !action->space->has_unseen_functions);
}

/* Only the runtime knows which of its frees take shared memory. */
static bool is_wrong_free(const struct action *action, const struct drop *drop)
{
    const char *kind = effect_word(drop->effect, KEY_KIND);
    return action->call->failed && *kind &&
           (strcmp(kind, "host") == 0) != (drop->object->memory.kind == MEMORY_HOST);
}

static bool describe(struct text *text, const struct action *action, const struct drop *drop)
{
    struct object *object = drop->object,
                  *context = action_object(action, drop->effect->operands[KEY_CONTEXT]);
    if (object && (object->is_released ? object->handle == drop->address : object->is_borrowed))
        return false;
    text_format(text, "%s frees ", action->call->function->name);
    if (!object || object->is_released) {
        text_format(text, "%#lx, which this API did not allocate", drop->address);
        return is_surely_foreign(action, drop->address);
    }
    if (object->handle != drop->address) {
        text_format(text, "a pointer %lu bytes into ", drop->address - object->handle);
        text_object_with_kind(text, object);
        return true;
    }
    if (is_wrong_free(action, drop)) {
        text_object_with_kind(text, object);
        text_format(text, ", but is for %s memory", effect_word(drop->effect, KEY_KIND));
        return true;
    }
    if (!contexts_differ(context, object->context))
        return false;
    text_object_with_kind(text, object);
    text_add(text, " in ");
    text_object(text, context);
    text_add(text, ", but it belongs to ");
    text_object(text, object->context);
    return true;
}

static bool is_plainly_right(const struct action *action, const struct drop *drop)
{
    const struct object *object = drop->object;
    return object && object->handle == drop->address && !is_wrong_free(action, drop) &&
           !contexts_differ(object->context,
                            action_object(action, drop->effect->operands[KEY_CONTEXT]));
}

static void before(struct check *check, const struct action *action)
{
    ARRAY_EACH(drop, action->drops) {
        struct text message = {0};
        bool is_invalid = !is_plainly_right(action, drop) && describe(&message, action, drop);
        struct finding *finding = is_invalid ? check_fault(check, action) : NULL;
        if (finding && drop->object && !drop->object->is_released)
            finding_relate_birth(check, finding, drop->object);
        if (finding)
            finding_say(finding, &message);
        text_free(&message);
    }
}

const struct rule rule_invalid_free = {
    .id = "invalid-free",
    .severity = SEVERITY_ERROR,
    .summary = "a free of an interior pointer, of foreign memory, or in another context",
    .explanation = "A free takes the very pointer that the allocation returned, and the context "
                   "that it was made in. Memory from malloc or new, or on the stack, is not the "
                   "runtime's to free.",
    .wrong = "int *data = sycl::malloc_device<int>(n, queue);\n"
             "sycl::free(data + 1, queue);\n",
    .right = "int *data = sycl::malloc_device<int>(n, queue);\n"
             "sycl::free(data, queue);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(FREES),
    .before = before,
};
