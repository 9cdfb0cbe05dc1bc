#include "model/action.h"

struct object *action_object(const struct action *action, const struct operand *operand)
{
    uint64_t handle;
    const struct object_type *type = operand_object_type(operand);
    if (!type || !operand_number(action->call, operand, &handle))
        return NULL;
    return space_find(action->space, handle, type);
}

static void read_sizes(const struct call *call, const struct operand *operand, uint64_t sizes[3])
{
    struct numbers numbers = operand_numbers(call, operand);
    size_t count = 0;
    while (count < 3 && numbers_next(&numbers, &sizes[count]))
        count++;
    while (count && count < 3)
        sizes[count++] = 1;
}

struct launch_shape action_shape(const struct action *action)
{
    static const enum key counts[] = {KEY_ORIGIN_X, KEY_ORIGIN_Y, KEY_ORIGIN_Z},
                          sizes[] = {KEY_WIDTH, KEY_HEIGHT, KEY_DEPTH};
    const struct effect *launches = function_effect(action->call->function, VERB_LAUNCHES);
    struct launch_shape shape = {0};
    if (!launches)
        return shape;
    read_sizes(action->call, launches->operands[KEY_GLOBAL], shape.global);
    read_sizes(action->call, launches->operands[KEY_LOCAL], shape.local);
    for (size_t i = 0; launches->operands[KEY_ORIGIN_X] && i < 3; i++) {
        shape.local[i] = launches->operands[sizes[i]] || !action->kernel
                             ? effect_number(action->call, launches, sizes[i])
                             : action->kernel->kernel.group[i];
        shape.global[i] =
            saturated_product(effect_number(action->call, launches, counts[i]), shape.local[i]);
    }
    return shape;
}

enum marking action_marking(const struct action *action, size_t listed)
{
    const struct effect *marks = function_effect(action->call->function, VERB_MARKS);
    if (!marks)
        return MARKS_NOTHING;
    return (listed ? MARKS_NOTHING : MARKS_ALL_EARLIER) |
           (effect_number(action->call, marks, KEY_BARRIER) ? MARKS_BARRIER : MARKS_NOTHING);
}

struct object *action_find_made(const struct action *action, uint64_t handle)
{
    ARRAY_EACH(object, action->made)
        if ((*object)->handle == handle)
            return *object;
    return NULL;
}

void conflict_hold(const struct conflict *conflict)
{
    object_hold(conflict->earlier.object);
    object_hold(conflict->later.object);
    command_hold(conflict->earlier_command);
    command_hold(conflict->later_command);
}

void conflict_drop(const struct conflict *conflict)
{
    object_drop(conflict->earlier.object);
    object_drop(conflict->later.object);
    command_drop(conflict->earlier_command);
    command_drop(conflict->later_command);
}

__attribute__((noinline)) static void clear_lists(struct action *action)
{
    ARRAY_EACH(object, action->made)
        object_drop(*object);
    ARRAY_EACH(drop, action->drops)
        object_drop(drop->object);
    ARRAY_EACH(access, action->accesses)
        object_drop(access->object);
    ARRAY_EACH(work, action->work)
        object_drop(work->kernel);
    ARRAY_EACH(conflict, action->conflicts)
        conflict_drop(conflict);
    action->made.count = action->drops.count = 0;
    action->accesses.count = action->work.count = action->conflicts.count = 0;
}

void action_clear(struct action *action)
{
    while (action->uses.count)
        object_drop(action->uses.items[--action->uses.count].object);
    if (action->made.count | action->drops.count | action->accesses.count | action->work.count |
        action->conflicts.count)
        clear_lists(action);
    object_drop(action->queue);
    object_drop(action->kernel);
    object_drop(action->made_beneath);
    action->queue = action->kernel = action->made_beneath = NULL;
    if (action->command || action->awaited || action->awaited_above || action->build_log) {
        command_drop(action->command);
        clock_drop(action->awaited);
        clock_drop(action->awaited_above);
        free(action->build_log);
    }
    action->command = NULL;
    action->awaited = action->awaited_above = NULL;
    action->build_log = NULL;
    action->awaits_unknown = action->is_stored = false;
    action->faulty_step = NULL;
}

void action_free(struct action *action)
{
    ARRAY_FREE(action->uses);
    ARRAY_FREE(action->made);
    ARRAY_FREE(action->drops);
    ARRAY_FREE(action->accesses);
    ARRAY_FREE(action->work);
    ARRAY_FREE(action->conflicts);
    free(action);
}
