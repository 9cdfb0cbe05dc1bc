#include "model/facts.h"

#include <fnmatch.h>

#include "model/arguments.h"
#include "model/contexts.h"

static void learn_of_kernel(struct kernel_state *kernel, const struct call *call,
                            const struct effect *effect)
{
    if (!kernel->name)
        kernel->name = operand_string(call, effect->operands[KEY_NAME]);
    uint64_t count = effect_number(call, effect, KEY_ARGUMENTS);
    if (effect->operands[KEY_ARGUMENTS])
        kernel->knows_argument_count = !count || arguments_at(kernel, count - 1);
    struct argument *argument = effect->operands[KEY_INDEX]
                                    ? arguments_at(kernel, effect_number(call, effect, KEY_INDEX))
                                    : NULL;
    if (argument) {
        argument->is_declared_pointer = effect_number(call, effect, KEY_IS_POINTER);
        argument->is_declared_const = effect_number(call, effect, KEY_READ_ONLY);
    }
    static const enum key sizes[] = {KEY_WIDTH, KEY_HEIGHT, KEY_DEPTH};
    for (size_t i = 0; effect->operands[KEY_WIDTH] && i < COUNT_OF(sizes); i++)
        kernel->group[i] = effect_number(call, effect, sizes[i]);
}

static void learn_of_context(struct object *context, const struct call *call,
                             const struct effect *effect)
{
    context->has_peers |= effect_number(call, effect, KEY_HAS_PEERS);
    if (!context->device_name)
        context->device_name = operand_string(call, effect->operands[KEY_NAME]);
    if (effect->operands[KEY_COMPUTE_UNITS])
        context->compute_units = effect_number(call, effect, KEY_COMPUTE_UNITS);
}

static void learn_of_freed_memory(struct action *action, const struct effect *effect)
{
    uint64_t address;
    struct object *object = operand_number(action->call, effect->subject, &address)
                                ? space_find_address(action->space, address)
                                : NULL;
    if (!object || !object->is_released)
        return;
    if (effect_number(action->call, effect, KEY_REUSED))
        space_forget(object);
    else
        object->memory.was_seen_free = true;
}

/* The log is noted inside the build that failed. */
static void learn_build_log(const struct action *action, const struct effect *effect)
{
    const struct call *call = action->call->parent;
    struct action *build = call ? call_outermost(call)->model : NULL;
    if (build && !build->build_log)
        build->build_log = operand_string(action->call, effect->operands[KEY_LOG]);
}

void facts_learn(struct action *action, const struct effect *effect)
{
    const struct call *call = action->call;
    struct object *object = effect->operands[KEY_IN_CURRENT]
                                ? contexts_current(action)
                                : action_object(action, effect->subject);
    if (effect->operands[KEY_REUSED]) {
        learn_of_freed_memory(action, effect);
    } else if (effect->operands[KEY_LOG]) {
        learn_build_log(action, effect);
    } else if (object_is(object, ROLE_KERNEL)) {
        learn_of_kernel(&object->kernel, call, effect);
        object->kernel.knows_argument_count &= !object->is_earlier;
    } else if (object_is(object, ROLE_MEMORY)) {
        space_resize(object, effect_number(call, effect, KEY_SIZE));
        object_extras(object)->element_size = effect_number(call, effect, KEY_ELEMENT_SIZE);
    } else if (object_is(object, ROLE_OTHER)) {
        object->has_reused_events |= effect_says(effect, KEY_KIND, "reused");
    } else if (object_is(object, ROLE_CONTEXT)) {
        learn_of_context(object, call, effect);
    } else if (object_is(object, ROLE_QUEUE)) {
        object->queue.knows_device = true;
        object->queue.is_cpu = effect_number(call, effect, KEY_IS_CPU);
        object->queue.shares_memory = effect_number(call, effect, KEY_SHARES_MEMORY);
        object->queue.compute_units = effect_number(call, effect, KEY_COMPUTE_UNITS);
    }
}

/* A program may ask a kernel for its context, say, and use that although it has released its own
 * reference. If nothing keeps the old object alive, the handle is a new one's. */
static void learn_from_query(const struct action *action)
{
    const struct function *function = action->call->function;
    for (uint64_t left = function->meaning->answers; left; left &= left - 1) {
        const struct member *param = &function->params.items[__builtin_ctzll(left)];
        struct value value = call_value(action->call, param);
        bool is_handle = value.kind == VALUE_SCALAR && value.type->object;
        struct object *object = is_handle ? space_find(action->space, value.number, NULL) : NULL;
        if (object)
            object->was_handed_out = true;
        if (object && object->is_released && !object->children)
            space_forget(object);
    }
}

void facts_learn_of_unseen(struct action *action, const struct effect *effect)
{
    if (effect_says(effect, KEY_KIND, "contexts"))
        action->space->has_blurred_contexts = true;
    else
        action->space->has_unseen_functions = true;
}

/* A handle that a call gives is a living object's, so one that has ended no longer has it. */
static void learn_from_handles(const struct action *action)
{
    const struct function *function = action->call->function;
    for (uint64_t left = function->meaning->handle_outputs; left; left &= left - 1) {
        const struct member *param = &function->params.items[__builtin_ctzll(left)];
        const struct type *target = param->type->target;
        struct numbers handles = {.value = call_value(action->call, param)};
        for (uint64_t handle;
             !value_is_address(&handles.value) && numbers_next(&handles, &handle);) {
            struct object *object = space_find(action->space, handle, target->object);
            if (object && object->is_released && !object->children)
                space_forget(object);
        }
    }
}

static void learn_from_lookup(const struct action *action, const struct effect *effect)
{
    char *name = operand_string(action->call, effect->operands[KEY_NAME]);
    bool is_described = false;
    ARRAY_EACH(function, action->space->schema->functions)
        is_described |= name && strcmp((*function)->name, name) == 0;
    /* A question makes nothing. */
    action->space->has_unseen_functions |=
        !is_described && name && fnmatch(effect_word(effect, KEY_QUESTIONS), name, 0) != 0;
    free(name);
}

bool facts_may_come_from(const struct call *call)
{
    const struct function *function = call->function;
    for (uint64_t left = function->meaning->answers; left; left &= left - 1)
        if (call_selected_type(call, &function->params.items[__builtin_ctzll(left)])->object)
            return true;
    return function->meaning->handle_outputs || function_does(function, VERB_RESOLVES);
}

void facts_learn_from_outputs(struct action *action)
{
    if (!action->made.count)
        learn_from_handles(action);
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        if (effect->verb == VERB_PROBES)
            learn_from_query(action);
        else if (effect->verb == VERB_RESOLVES && !action->call->is_beneath)
            learn_from_lookup(action, effect);
    }
}
