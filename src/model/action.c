#include "model/action.h"

struct object *action_object(const struct action *action, const struct operand *operand)
{
    uint64_t handle;
    const struct object_type *type = operand_object_type(operand);
    if (!type || !operand_number(action->call, operand, &handle))
        return NULL;
    return space_find(action->space, handle, type);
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

void action_clear(struct action *action)
{
    ARRAY_EACH(use, action->uses)
        object_drop(use->object);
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
    action->uses.count = action->made.count = action->drops.count = 0;
    action->accesses.count = action->work.count = action->conflicts.count = 0;
    object_drop(action->queue);
    object_drop(action->kernel);
    object_drop(action->made_beneath);
    action->queue = action->kernel = action->made_beneath = NULL;
    command_drop(action->command);
    clock_drop(action->awaited);
    clock_drop(action->awaited_above);
    free(action->build_log);
    action->command = NULL;
    action->awaited = action->awaited_above = NULL;
    action->build_log = NULL;
    action->awaits_unknown = false;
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
