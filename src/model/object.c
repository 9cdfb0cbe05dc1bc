#include "model/object.h"

#include "model/arguments.h"
#include "model/order/recipe.h"

struct memory_extras *object_extras(struct object *object)
{
    if (!object->memory.extras)
        object->memory.extras = NEW(struct memory_extras);
    return object->memory.extras;
}

static void extras_free(struct memory_extras *extras)
{
    if (!extras)
        return;
    ARRAY_FREE(extras->mappings);
    object_drop(extras->backing);
    free(extras);
}

void object_note_use(struct object *object, struct command *command)
{
    if (!object || !object->type->fragile || !object->is_listed)
        return;
    struct command *old = object->last_use;
    object->last_use = command_hold(command);
    command_drop(old);
}

void object_forget_contents(struct object *object)
{
    struct command *last_use = object->last_use;
    object->last_use = NULL;
    command_drop(last_use);
    recipe_give(object, NULL);
    if (object_is(object, ROLE_KERNEL)) {
        arguments_clear(&object->kernel);
    } else if (object_is(object, ROLE_EVENT)) {
        command_drop(object->command);
        object->command = NULL;
    }
}

void object_free(struct object *object)
{
    /* A loop, since a chain of parents can be as long as the recording. */
    do {
        object_forget_contents(object);
        if (object_is(object, ROLE_KERNEL)) {
            free(object->kernel.name);
            free(object->kernel.shown_name);
            free(object->kernel.short_name);
        } else if (object_is(object, ROLE_QUEUE)) {
            timeline_drop(object->queue.timeline);
            object_drop(object->queue.lanes);
        } else if (object_is(object, ROLE_CONTEXT)) {
            free(object->device_name);
        } else if (object_is(object, ROLE_MEMORY)) {
            extras_free(object->memory.extras);
        }
        struct object *parent = object->parent;
        object_drop(object->context);
        if (object->native && object->native->wrapper == object)
            object->native->wrapper = NULL;
        object_drop(object->native);
        free(object);
        object = parent;
    } while (object && --object->holds == 0);
}
