#include "model/object.h"

#include "model/arguments.h"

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

void object_forget_contents(struct object *object)
{
    if (object_is(object, ROLE_KERNEL)) {
        arguments_clear(&object->kernel);
    } else if (object_is(object, ROLE_EVENT)) {
        command_drop(object->command);
        object->command = NULL;
    } else if (object_is(object, ROLE_OTHER)) {
        ARRAY_EACH(work, object->appended)
            object_drop(work->kernel);
        ARRAY_FREE(object->appended);
    }
}

void object_drop(struct object *object)
{
    /* A loop, since a chain of parents can be as long as the recording. */
    while (object && --object->holds == 0) {
        object_forget_contents(object);
        if (object_is(object, ROLE_KERNEL)) {
            free(object->kernel.name);
            free(object->kernel.shown_name);
        } else if (object_is(object, ROLE_QUEUE)) {
            timeline_drop(object->queue.timeline);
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
    }
}
