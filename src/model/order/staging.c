#include "model/order/staging.h"

enum host_wait staging_wait(const struct action *action, const struct effect *enqueues)
{
    bool blocks =
        effect_number(action->call, enqueues, KEY_BLOCKING) || action->queue->queue.is_synchronous;
    if (!enqueues->operands[KEY_STAGED])
        return blocks ? HOST_AWAITS_COMMAND : HOST_GOES_ON;
    bool from_pageable = false, to_pageable = false, has_device = false, has_pinned = false;
    ARRAY_EACH(access, action->accesses) {
        const struct object *object = access->object;
        bool is_known = object && !object->is_released;
        from_pageable |= access->is_staged && access->mode == ACCESS_READ;
        to_pageable |= access->is_staged && access->mode == ACCESS_WRITE;
        has_pinned |= is_known && object->memory.kind != MEMORY_DEVICE;
        has_device |= !access->is_staged && !(is_known && object->memory.kind == MEMORY_HOST);
    }
    /* After a gap, any address may be of memory that was pinned or shared before it. */
    ARRAY_EACH(access, action->accesses)
        has_pinned |= !access->object && action->space->process->has_gap;
    if (blocks)
        return to_pageable || has_pinned ? HOST_AWAITS_COMMAND
               : from_pageable           ? HOST_AWAITS_EARLIER
                                         : HOST_GOES_ON;
    if (!has_device && action->accesses.count == 2)
        return HOST_AWAITS_COMMAND;
    return to_pageable ? HOST_MAY_WAIT : HOST_GOES_ON;
}
