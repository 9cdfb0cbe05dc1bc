#include "format/atp/handles.h"

/* Threads are converted one after another, so only one that alone makes and retains an object can
 * tell that it is gone. */
struct known {
    uint64_t handle; /* 0 if several have this low half */
    int32_t tid;
    bool is_shared;
    int64_t references;
};

/* The change that the call makes to the count of `*handle`. */
static int change_of(const struct function *function, const struct call_line *call,
                     uint64_t *handle)
{
    if (function->result.type->kind == TYPE_HANDLE)
        return slice_number(call->result, handle) && *handle;
    int change = slice_starts(call->name, "clRetain") - slice_starts(call->name, "clRelease");
    return change && call->count && slice_number(call->arguments[0], handle) ? change : 0;
}

void handles_survey(struct handles *handles, const struct function *function,
                    const struct call_line *call)
{
    uint64_t handle;
    if (change_of(function, call, &handle) <= 0)
        return;
    struct known *known = map_get_number(&handles->by_low_half, (uint32_t)handle);
    if (known) {
        known->is_shared |= known->tid != handles->tid;
        known->handle = known->handle == handle ? handle : 0;
    } else if (function->result.type->kind == TYPE_HANDLE) {
        *map_slot_number(&handles->by_low_half, (uint32_t)handle) = known = NEW(struct known);
        *known = (struct known){.handle = handle, .tid = handles->tid};
    }
}

void handles_follow(struct handles *handles, const struct function *function,
                    const struct call_line *call)
{
    uint64_t handle;
    int change = change_of(function, call, &handle);
    struct known *known = change ? map_get_number(&handles->by_low_half, (uint32_t)handle) : NULL;
    if (known && known->tid == handles->tid)
        known->references =
            function->result.type->kind == TYPE_HANDLE ? 1 : known->references + change;
}

bool handles_know(const struct handles *handles, uint64_t handle)
{
    return map_get_number(&handles->by_low_half, (uint32_t)handle);
}

uint64_t handles_complete(const struct handles *handles, uint32_t low)
{
    const struct known *known = map_get_number(&handles->by_low_half, low);
    return known && (known->is_shared || known->tid != handles->tid || known->references > 0)
               ? known->handle
               : 0;
}

void handles_free(struct handles *handles)
{
    map_clear(&handles->by_low_half, free);
}
