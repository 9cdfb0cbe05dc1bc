#include "library/kernels.h"

#include "model/arguments.h"
#include "views/scalar.h"

enum { ARGUMENT_LIMIT = 4096 };

static struct map *map_of(const struct kernels *kernels, const struct process_model *process)
{
    return map_get_number(&kernels->processes, (uintptr_t)process);
}

const struct kernel_arguments *kernels_find(const struct kernels *kernels,
                                            const struct object *kernel)
{
    const struct map *map = map_of(kernels, kernel->space->process);
    return map ? map_get_number(map, (uintptr_t)kernel) : NULL;
}

static struct kernel_arguments *find_or_add(struct kernels *kernels, struct object *kernel)
{
    void **map = map_slot_number(&kernels->processes, (uintptr_t)kernel->space->process);
    if (!*map)
        *map = NEW(struct map);
    struct kernel_arguments **slot =
        (struct kernel_arguments **)map_slot_number(*map, (uintptr_t)kernel);
    if (!*slot) {
        *slot = NEW(struct kernel_arguments);
        (*slot)->kernel = object_hold(kernel);
    }
    return *slot;
}

static void unset(struct kernel_argument *argument)
{
    object_drop(argument->object);
    free(argument->bytes);
}

static void unset_all(struct kernel_arguments *arguments)
{
    ARRAY_EACH(argument, arguments->list)
        unset(argument);
    arguments->list.count = 0;
}

static void release(void *pointer)
{
    struct kernel_arguments *arguments = pointer;
    unset_all(arguments);
    object_drop(arguments->kernel);
    ARRAY_FREE(arguments->list);
    free(arguments);
}

/* Copies the argument's bytes, and holds its object. */
static void set(struct kernel_arguments *arguments, uint64_t index, struct kernel_argument argument)
{
    if (index >= ARGUMENT_LIMIT)
        return;
    while (arguments->list.count <= index)
        ARRAY_PUSH(arguments->list, (struct kernel_argument){0});
    object_hold(argument.object);
    if (argument.bytes)
        argument.bytes = memory_copy(argument.bytes, argument.size);
    unset(&arguments->list.items[index]);
    arguments->list.items[index] = argument;
}

static struct kernel_argument from_bytes(const struct action *action, const struct value *bytes)
{
    struct kernel_argument argument = {.kind = XPUTRACE_VALUE_BYTES,
                                       .bytes = (uint8_t *)bytes->bytes.data,
                                       .size = bytes->bytes.size,
                                       .is_cut = bytes->is_cut};
    if (!value_is_word(bytes, &argument.number) || argument.size != sizeof argument.number)
        return argument;
    if (action_does(action, VERB_SETS_ARGUMENT))
        argument.object = arguments_object_in(action, bytes);
    if (!argument.object)
        argument.object = space_find_address(action->space, argument.number);
    return argument;
}

static struct kernel_argument from_effect(const struct action *action, const struct effect *effect)
{
    const struct call *call = action->call;
    struct value bytes;
    if (effect->operands[KEY_POINTER]) {
        uint64_t address = effect_number(call, effect, KEY_POINTER);
        return (struct kernel_argument){.kind = XPUTRACE_VALUE_POINTER,
                                        .number = address,
                                        .object = space_find_address(action->space, address)};
    }
    if (effect->operands[KEY_OBJECT])
        return (struct kernel_argument){.kind = XPUTRACE_VALUE_HANDLE,
                                        .number = effect_number(call, effect, KEY_OBJECT),
                                        .object =
                                            action_object(action, effect->operands[KEY_OBJECT])};
    if (operand_value(call, effect->operands[KEY_BYTES], &bytes) && bytes.kind == VALUE_BYTES)
        return from_bytes(action, &bytes);
    return (struct kernel_argument){.kind = XPUTRACE_VALUE_LOCAL_MEMORY,
                                    .number = effect_number(call, effect, KEY_LOCAL)};
}

static void set_all(struct kernels *kernels, const struct action *action, struct object *kernel,
                    const struct operand *operand)
{
    struct value list, bytes;
    if (!object_is(kernel, ROLE_KERNEL) || !operand_value(action->call, operand, &list) ||
        list.kind != VALUE_LIST)
        return;
    struct kernel_arguments *arguments = find_or_add(kernels, kernel);
    unset_all(arguments);
    for (size_t position = 0, index = 0; value_next(&list, &position, NULL, &bytes); index++)
        set(arguments, index, from_bytes(action, &bytes));
}

void kernels_before(struct kernels *kernels, const struct action *action)
{
    if (!action->kernel)
        return;
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        if (effect->verb == VERB_PASSES)
            set_all(kernels, action, action->kernel, effect->subject);
        else if (effect->verb == VERB_SETS_ARGUMENT && !effect->operands[KEY_INDEX])
            set_all(kernels, action, action->kernel, effect->operands[KEY_BYTES]);
    }
}

static void set_one(struct kernels *kernels, const struct action *action,
                    const struct effect *effect)
{
    struct object *kernel = action_object(action, effect->subject);
    if (object_is(kernel, ROLE_KERNEL))
        set(find_or_add(kernels, kernel), effect_number(action->call, effect, KEY_INDEX),
            from_effect(action, effect));
}

static void inherit(struct kernels *kernels, const struct action *action,
                    const struct effect *effect)
{
    const struct object *like = action_object(action, effect->operands[KEY_LIKE]);
    const struct kernel_arguments *from = like ? kernels_find(kernels, like) : NULL;
    ARRAY_EACH(made, action->made)
        for (size_t i = 0; from && i < from->list.count; i++)
            set(find_or_add(kernels, *made), i, from->list.items[i]);
}

static void forget(struct kernels *kernels, const struct object *kernel)
{
    uint64_t key = (uintptr_t)kernel;
    struct map *map = map_of(kernels, kernel->space->process);
    void *arguments = map ? map_get_number(map, key) : NULL;
    if (!arguments)
        return;
    map_remove(map, &key, sizeof key);
    release(arguments);
}

void kernels_after(struct kernels *kernels, const struct action *action)
{
    if (!action->call->has_returned || !action_succeeds(action))
        return;
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        if (effect->verb == VERB_SETS_ARGUMENT && effect->operands[KEY_INDEX])
            set_one(kernels, action, effect);
        else if (effect->verb == VERB_CREATES && effect->operands[KEY_LIKE])
            inherit(kernels, action, effect);
    }
    ARRAY_EACH(drop, action->drops)
        if (object_is(drop->object, ROLE_KERNEL) && drop->object->is_released)
            forget(kernels, drop->object);
}

void kernels_process_end(struct kernels *kernels, const struct process_model *process)
{
    uint64_t key = (uintptr_t)process;
    struct map *map = map_of(kernels, process);
    if (!map)
        return;
    map_clear(map, release);
    map_remove(&kernels->processes, &key, sizeof key);
    free(map);
}
