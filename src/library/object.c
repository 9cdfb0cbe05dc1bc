/* The model's objects, as xputrace.h shows them. A kernel's arguments are in value.c. */
#include "library/trace.h"
#include "model/names.h"

static const void *keep_object(void *subject)
{
    const struct xputrace_object *object = subject;
    return event_keep(object->event, memory_copy(object, sizeof *object));
}

const struct xputrace_object *event_object(const struct xputrace_event *event,
                                           struct object *object)
{
    struct xputrace_object pair = {(struct xputrace_event *)event, object};
    return object ? event_look_up(event, keep_object, &pair) : NULL;
}

xputrace_object_kind xputrace_object_get_kind(const xputrace_object *object)
{
    if (!object)
        return XPUTRACE_OBJECT_NONE;
    switch (object->object->type->role) {
    case ROLE_DEVICE:
        return XPUTRACE_OBJECT_DEVICE;
    case ROLE_CONTEXT:
        return XPUTRACE_OBJECT_CONTEXT;
    case ROLE_QUEUE:
        return XPUTRACE_OBJECT_QUEUE;
    case ROLE_EVENT:
        return XPUTRACE_OBJECT_EVENT;
    case ROLE_PROGRAM:
        return XPUTRACE_OBJECT_PROGRAM;
    case ROLE_KERNEL:
        return XPUTRACE_OBJECT_KERNEL;
    case ROLE_MEMORY:
        return XPUTRACE_OBJECT_MEMORY;
    default:
        return XPUTRACE_OBJECT_OTHER;
    }
}

const char *xputrace_object_noun(const xputrace_object *object)
{
    return object ? object->object->noun : NULL;
}

uint64_t xputrace_object_number(const xputrace_object *object)
{
    return object ? object->object->number : 0;
}

uint64_t xputrace_object_handle(const xputrace_object *object)
{
    return object ? object->object->handle : 0;
}

uint64_t xputrace_object_size(const xputrace_object *object)
{
    return object && object_is(object->object, ROLE_MEMORY) ? object->object->memory.size : 0;
}

bool xputrace_object_is_released(const xputrace_object *object)
{
    return object && object->object->is_released;
}

const xputrace_frame *xputrace_object_location(const xputrace_object *object)
{
    const struct place *place = object ? event_place(object->event, object->object->made) : NULL;
    return place ? (const xputrace_frame *)place->location : NULL;
}

static const void *find_name(void *subject)
{
    struct object *kernel = subject;
    return kernel_is_named(kernel) ? kernel_name(kernel) : NULL;
}

const char *xputrace_object_name(const xputrace_object *object)
{
    return object && object_is(object->object, ROLE_KERNEL)
               ? event_look_up(object->event, find_name, object->object)
               : NULL;
}
