#include "model/arguments.h"

enum { ARGUMENT_LIMIT = 4096 };

struct argument *arguments_at(struct kernel_state *kernel, uint64_t index)
{
    if (index >= ARGUMENT_LIMIT)
        return NULL;
    while (kernel->arguments.count <= index)
        ARRAY_PUSH(kernel->arguments, (struct argument){0});
    return &kernel->arguments.items[index];
}

void arguments_copy(struct kernel_state *to, const struct kernel_state *from)
{
    to->readers = from->readers;
    to->knows_argument_count = from->knows_argument_count;
    ARRAY_EACH(argument, from->arguments) {
        struct argument copy = *argument;
        memset(&copy.addresses, 0, sizeof copy.addresses);
        ARRAY_EACH(address, argument->addresses)
            ARRAY_PUSH(copy.addresses, *address);
        object_hold(copy.object);
        ARRAY_PUSH(to->arguments, copy);
    }
}

void arguments_clear(struct kernel_state *kernel)
{
    ARRAY_EACH(argument, kernel->arguments) {
        object_drop(argument->object);
        ARRAY_FREE(argument->addresses);
    }
    ARRAY_FREE(kernel->arguments);
}

static uint64_t word_at(const struct value *bytes, size_t offset)
{
    uint64_t word;
    memcpy(&word, bytes->bytes.data + offset, sizeof word);
    return word;
}

struct object *arguments_object_in(const struct action *action, const struct value *bytes)
{
    /* An API that has a call of its own for objects passes only data as bytes. */
    if (bytes->kind != VALUE_BYTES || bytes->bytes.size != sizeof(uint64_t) ||
        !function_effect(action->call->function, VERB_SETS_ARGUMENT)->operands[KEY_LOCAL])
        return NULL;
    struct object *object = space_find(action->space, word_at(bytes, 0), NULL);
    return object_is(object, ROLE_MEMORY) || object_is(object, ROLE_OTHER) ? object : NULL;
}

/* `bytes` is NULL where the call gave none. */
static void set_from_bytes(struct argument *argument, const struct action *action,
                           const struct effect *effect, const struct value *bytes)
{
    bool is_word = bytes && bytes->bytes.size == sizeof(uint64_t);
    if (argument->is_declared_pointer && (!bytes || (is_word && !word_at(bytes, 0)))) {
        argument->kind = ARGUMENT_POINTER;
        ARRAY_PUSH(argument->addresses, 0);
    } else if (bytes && (argument->object = object_hold(arguments_object_in(action, bytes)))) {
        argument->kind = ARGUMENT_OBJECT;
    } else if (bytes) {
        for (size_t at = 0; at + sizeof(uint64_t) <= bytes->bytes.size; at += sizeof(uint64_t))
            if (space_find_address(action->space, word_at(bytes, at)))
                ARRAY_PUSH(argument->addresses, word_at(bytes, at));
        if (is_word && argument->addresses.count && effect->operands[KEY_IS_POINTER])
            argument->kind = ARGUMENT_POINTER;
    }
}

/* Forgets its old value. NULL if the kernel is not known. */
static struct argument *renew(const struct action *action, const struct effect *effect,
                              uint64_t index)
{
    struct object *kernel = action_object(action, effect->subject);
    struct argument *argument =
        object_is(kernel, ROLE_KERNEL) ? arguments_at(&kernel->kernel, index) : NULL;
    if (!argument)
        return NULL;
    object_drop(argument->object);
    argument->object = NULL;
    argument->addresses.count = 0;
    argument->kind = ARGUMENT_VALUE;
    argument->origin = origin_of(action->call);
    argument->is_read_only = effect_number(action->call, effect, KEY_READ_ONLY);
    return argument;
}

/* A launch that sets them all has them for itself already. */
static void set_all(struct action *action, const struct effect *effect, const struct value *list)
{
    struct value bytes;
    struct argument *argument;
    for (size_t position = 0, index = 0; value_next(list, &position, NULL, &bytes); index++)
        if ((argument = renew(action, effect, index)))
            set_from_bytes(argument, action, effect, &bytes);
}

void arguments_prepare_set(struct action *action, const struct effect *effect)
{
    const struct operand *operand = effect->operands[KEY_BYTES];
    const struct member *size = operand_member(operand) ? operand_member(operand)->count : NULL;
    struct value bytes;
    /* Most arguments are no handles, and are then decoded only once. */
    if ((effect->operands[KEY_INDEX] && size && !operand->terms.items[0].steps.count &&
         call_number(action->call, size) < sizeof(uint64_t)) ||
        !operand_value(action->call, operand, &bytes))
        return;
    struct object *object = arguments_object_in(action, &bytes);
    if (object)
        ARRAY_PUSH(action->uses, (struct use){object_hold(object), operand_member(operand), NULL});
    else if (!effect->operands[KEY_INDEX])
        set_all(action, effect, &bytes);
}

/* What arguments_prepare_set has found in the bytes, or NULL. */
static struct object *object_among_uses(const struct action *action, const struct effect *effect)
{
    const struct use *last = action->uses.count ? &ARRAY_LAST(action->uses) : NULL;
    return last && last->param == operand_member(effect->operands[KEY_BYTES]) ? last->object : NULL;
}

void arguments_set(struct action *action, const struct effect *effect)
{
    const struct call *call = action->call;
    struct argument *argument = effect->operands[KEY_INDEX]
                                    ? renew(action, effect, effect_number(call, effect, KEY_INDEX))
                                    : NULL;
    struct value bytes;
    if (!argument)
        return;
    if (effect->operands[KEY_POINTER]) {
        argument->kind = ARGUMENT_POINTER;
        ARRAY_PUSH(argument->addresses, effect_number(call, effect, KEY_POINTER));
    } else if (effect->operands[KEY_OBJECT]) {
        argument->kind = ARGUMENT_OBJECT;
        argument->object = object_hold(action_object(action, effect->operands[KEY_OBJECT]));
    } else if ((argument->object = object_hold(object_among_uses(action, effect)))) {
        argument->kind = ARGUMENT_OBJECT;
    } else if (effect->operands[KEY_BYTES]) {
        bool has_bytes = operand_value(call, effect->operands[KEY_BYTES], &bytes);
        set_from_bytes(argument, action, effect, has_bytes ? &bytes : NULL);
    }
}

static bool is_declared_const(const struct object *kernel, size_t index)
{
    const struct kernel_state *state = &object_innermost(kernel)->kernel;
    return (index < 64 && kernel->kernel.readers >> index & 1) ||
           (index < state->arguments.count && state->arguments.items[index].is_declared_const);
}

static bool points_into(const struct kernel_state *kernel, const struct object *object)
{
    ARRAY_EACH(argument, kernel->arguments)
        ARRAY_EACH(address, argument->addresses)
            if (*address - object->memory.start < object->memory.size)
                return true;
    return false;
}

/* Where two blocks lie back to back, one past the end of the first is the start of the second. */
static bool is_end_of_neighbour(const struct action *action, const struct object *object,
                                uint64_t address)
{
    const struct object *before =
        address == object->memory.start ? space_find_address(action->space, address - 1) : NULL;
    return before && !before->is_released &&
           (object->is_released || points_into(&action->kernel->kernel, before));
}

/* The kernel may go from its pointer to the allocation's end. */
static void add_pointer(struct action *action, struct access access, uint64_t address)
{
    struct object *object = space_find_address(action->space, address);
    if (object && is_end_of_neighbour(action, object, address))
        return;
    access.is_address = true;
    access.is_null = !address;
    access.object = object_hold(object);
    access.region =
        region_flat(address, object ? object->memory.start + object->memory.size - address : 0);
    if (object || !address)
        ARRAY_PUSH(action->accesses, access);
}

void arguments_add_accesses(struct action *action)
{
    const struct kernel_state *kernel = &action->kernel->kernel;
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const struct argument *argument = &kernel->arguments.items[i];
        struct object *object = argument->object;
        bool is_value = argument->kind == ARGUMENT_VALUE;
        bool only_reads = argument->is_read_only ||
                          (!is_value && is_declared_const(action->kernel, i)) ||
                          (object_is(object, ROLE_MEMORY) && object->memory.is_read_only);
        struct access access = {.mode = only_reads ? ACCESS_READ : ACCESS_WRITE,
                                .route = is_value ? BY_VALUE : BY_ARGUMENT,
                                .argument = i};
        ARRAY_EACH(address, argument->addresses)
            add_pointer(action, access, *address);
        if (!object)
            continue;
        access.object = object_hold(object);
        if (object_is(object, ROLE_MEMORY))
            access.region = region_flat(object->memory.start, object->memory.size);
        else
            access.mode = ACCESS_TOUCH;
        ARRAY_PUSH(action->accesses, access);
    }
}
