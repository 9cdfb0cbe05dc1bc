#include "model/parameters.h"

#include "model/names.h"
#include "model/signature.h"

enum { WORD = sizeof(uint64_t), LARGEST_ELEMENT = 16 };

struct launch {
    struct action *action;
    struct value list;
    uint64_t readers;
};

static bool only_reads(const struct launch *launch, size_t index)
{
    return index < 64 && launch->readers >> index & 1;
}

static uint64_t number_at(struct span bytes, size_t offset)
{
    uint64_t number = 0;
    if (bytes.size - offset >= WORD)
        memcpy(&number, bytes.data + offset, WORD);
    else
        memcpy(&number, bytes.data + offset, bytes.size - offset);
    return number;
}

static bool lies_in(uint64_t address, const struct object *object)
{
    return address - object->memory.start < object->memory.size;
}

static bool counts_elements(uint64_t number, const struct object *object)
{
    for (uint64_t size = 1; size <= LARGEST_ELEMENT; size *= 2)
        if (number > 1 && saturated_product(number, size) == object->memory.size)
            return true;
    return false;
}

/* Where two blocks lie back to back, one past the end of the first is the start of the second. An
 * end stands beside its beginning and has its type, and then the kernel needs no count. */
static bool is_end_of_range(const struct launch *launch, size_t index, const struct object *before)
{
    bool has_beginning = false;
    struct value other;
    for (size_t position = 0, i = 0; value_next(&launch->list, &position, NULL, &other); i++) {
        uint64_t number = other.bytes.size <= WORD ? number_at(other.bytes, 0) : 0;
        if (counts_elements(number, before))
            return false;
        has_beginning |= (i + 1 == index || i == index + 1) && lies_in(number, before) &&
                         only_reads(launch, i) == only_reads(launch, index);
    }
    return has_beginning;
}

/* After a gap, the block that ends at this one's start may be unknown. */
static bool may_end_earlier_block(const struct launch *launch, size_t index, uint64_t address)
{
    struct space *space = launch->action->space;
    struct value other;
    if (!space->process->has_gap || space_find_address(space, address - 1))
        return false;
    for (size_t position = 0, i = 0; value_next(&launch->list, &position, NULL, &other); i++) {
        uint64_t number = other.bytes.size == WORD ? number_at(other.bytes, 0) : 0;
        if ((i + 1 == index || i == index + 1) && number < address && number > address / 2 &&
            !space_find_address(space, number))
            return true;
    }
    return false;
}

/* The living block that ends where this one starts, if the address is there. */
static const struct object *block_before(const struct launch *launch, const struct object *object,
                                         uint64_t address)
{
    const struct object *before = address == object->memory.start
                                      ? space_find_address(launch->action->space, address - 1)
                                      : NULL;
    return before && !before->is_released ? before : NULL;
}

/* The kernel may go from its pointer to the allocation's end. */
static void add(struct action *action, struct access access, struct object *object,
                uint64_t address)
{
    access.is_address = true;
    access.object = object_hold(object);
    access.region = region_flat(address, object->memory.start + object->memory.size - address);
    ARRAY_PUSH(action->accesses, access);
}

static void add_word(const struct launch *launch, uint64_t address, uint32_t index)
{
    struct object *object = space_find_address(launch->action->space, address);
    const struct object *before = object ? block_before(launch, object, address) : NULL;
    if (object && !(before ? is_end_of_range(launch, index, before)
                           : address == object->memory.start &&
                                 may_end_earlier_block(launch, index, address)))
        add(launch->action,
            (struct access){.mode = only_reads(launch, index) ? ACCESS_READ : ACCESS_WRITE,
                            .route = BY_ARGUMENT,
                            .argument = index},
            object, address);
}

/* A struct's padding may hold any address that was ever on the stack, so freed ones say nothing. */
static void add_struct(const struct launch *launch, struct span bytes, uint32_t index)
{
    struct action *action = launch->action;
    size_t first = action->accesses.count;
    uint64_t last = 0;
    for (size_t at = 0; at + WORD <= bytes.size; at += WORD) {
        uint64_t address = number_at(bytes, at);
        struct object *object = space_find_address(action->space, address);
        const struct object *before = object ? block_before(launch, object, address) : NULL;
        bool is_end = before && lies_in(last, before);
        if (object && !object->is_released && !is_end)
            add(action, (struct access){.mode = ACCESS_WRITE, .route = BY_VALUE, .argument = index},
                object, address);
        last = address;
    }
    for (size_t i = first; i < action->accesses.count; i++)
        action->accesses.items[i].is_among_pointers =
            (action->accesses.count - first) * WORD == bytes.size;
}

void parameters_add_accesses(struct action *action, const struct effect *effect)
{
    struct kernel_state *kernel = &action->kernel->kernel;
    struct launch launch = {.action = action};
    if (!operand_value(action->call, effect->subject, &launch.list))
        return;
    if (!kernel->knows_readers)
        kernel->readers = signature_readers(kernel_name(action->kernel));
    kernel->knows_readers = true;
    launch.readers = kernel->readers;
    struct value parameter;
    uint32_t index = 0;
    for (size_t position = 0; value_next(&launch.list, &position, NULL, &parameter); index++) {
        if (parameter.bytes.size == WORD)
            add_word(&launch, number_at(parameter.bytes, 0), index);
        else
            add_struct(&launch, parameter.bytes, index);
    }
}
