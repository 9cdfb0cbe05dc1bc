#include "model/access.h"

struct access access_beneath(struct access access)
{
    struct object *object = access.object;
    if (access.is_address || !object_is(object, ROLE_MEMORY))
        return access;
    /* An image of more than one row may have a pitch that is not known. */
    if (object->memory.is_image &&
        (!object->memory.extras || object->memory.extras->pixels[1] > 1 ||
         object->memory.extras->pixels[2] > 1))
        return access;
    if (object->memory.is_image && object_is(object->parent, ROLE_MEMORY)) {
        access.object = object = object->parent;
        access.region.start += object->memory.start;
    }
    const struct memory_extras *extras = object_root(object)->memory.extras;
    if (extras && extras->backing) {
        access.object = extras->backing;
        access.is_address = true;
        access.region.start += extras->host;
    }
    return access;
}
