#include "model/ranges.h"

static bool is_image(const struct object *object)
{
    return object && object->memory.is_image && object->memory.extras;
}

/* Finds what the subject names, and starts the region there. */
static struct access locate(const struct action *action, const struct effect *effect,
                            uint64_t subject)
{
    const struct object_type *type = operand_object_type(effect->subject);
    struct access access = {.is_address = !type, .is_null = !subject};
    access.object = type ? space_find(action->space, subject, type)
                         : space_find_address(action->space, subject);
    if (!object_is(access.object, ROLE_MEMORY))
        access.object = NULL;
    access.side = effect_says(effect, KEY_KIND, "device") ? ON_DEVICE
                  : effect_says(effect, KEY_KIND, "host") ? ON_HOST
                                                          : ON_EITHER_SIDE;
    access.region.start = !type ? subject : access.object ? access.object->memory.start : 0;
    return access;
}

/* In a copy to or from an image, both sides' widths are in its pixels. */
static uint64_t pixel_size(const struct action *action)
{
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        const struct object *object =
            effect->operands[KEY_WIDTH] ? action_object(action, effect->subject) : NULL;
        if (object_is(object, ROLE_MEMORY) && is_image(object))
            return object->memory.extras->element_size;
    }
    return 1;
}

static uint64_t number_or(const struct call *call, const struct effect *effect, enum key key,
                          uint64_t otherwise)
{
    return effect->operands[key] ? effect_number(call, effect, key) : otherwise;
}

static uint64_t at_least_one(uint64_t number)
{
    return number ? number : 1;
}

static void shape_box(struct access *access, const struct action *action,
                      const struct effect *effect)
{
    const struct call *call = action->call;
    uint64_t pixel = pixel_size(action);
    uint64_t origin[] = {effect_number(call, effect, KEY_ORIGIN_X),
                         effect_number(call, effect, KEY_ORIGIN_Y),
                         effect_number(call, effect, KEY_ORIGIN_Z)};
    uint64_t extent[] = {effect_number(call, effect, KEY_WIDTH),
                         number_or(call, effect, KEY_HEIGHT, 1),
                         number_or(call, effect, KEY_DEPTH, 1)};
    struct region *region = &access->region;
    *region = (struct region){region->start,
                              saturated_product(extent[0], pixel),
                              extent[1],
                              extent[2],
                              effect_number(call, effect, KEY_ROW_PITCH),
                              effect_number(call, effect, KEY_SLICE_PITCH)};
    if (is_image(access->object)) {
        const uint64_t *pixels = access->object->memory.extras->pixels;
        for (size_t i = 0; pixels[0] && i < COUNT_OF(origin); i++)
            access->passes_end |= saturated_sum(origin[i], extent[i]) > at_least_one(pixels[i]);
        origin[0] = saturated_product(origin[0], pixel);
        region->row_pitch = saturated_product(pixels[0], pixel);
        region->slice_pitch = saturated_product(region->row_pitch, at_least_one(pixels[1]));
    }
    if (!region->row_pitch)
        region->row_pitch = region->width;
    if (!region->slice_pitch)
        region->slice_pitch = saturated_product(region->row_pitch, region->rows);
    uint64_t rows = saturated_sum(saturated_product(origin[1], region->row_pitch),
                                  saturated_product(origin[2], region->slice_pitch));
    region->start = saturated_sum(region->start, saturated_sum(origin[0], rows));
}

static bool passes_end(const struct action *action, const struct object *object, uint64_t end)
{
    /* What follows the host's own memory, or a borrowed piece, may well be there. */
    if ((object->memory.is_registered || (object->is_borrowed && object->memory.is_allocation)) &&
        action_succeeds(action))
        return false;
    for (uint64_t last; end > (last = object->memory.start + object->memory.size);) {
        object = object->memory.is_mapping ? space_find_address(action->space, last) : NULL;
        if (!object || object->is_released || !object->memory.is_mapping || !object->memory.size)
            return true;
    }
    return false;
}

/* Shared memory counts as the device's. */
static bool is_on_host(const struct access *access)
{
    const struct object *object = access->object;
    if (object && !object->is_released)
        return access->is_address && object->memory.kind == MEMORY_HOST;
    return access->is_address && access->side != ON_DEVICE;
}

static void add(struct action *action, struct access access)
{
    const struct object *object = access.object;
    const struct effect *enqueues = function_effect(action->call->function, VERB_ENQUEUES);
    if (object && object->memory.size && !object->memory.is_image && region_size(&access.region))
        access.passes_end = passes_end(action, object, region_end(&access.region));
    access.is_staged = enqueues && enqueues->operands[KEY_STAGED] && is_on_host(&access) &&
                       (!object || object->is_released);
    object_hold(access.object);
    ARRAY_PUSH(action->accesses, access);
}

static enum access_mode mode_of(const struct call *call, const struct effect *effect)
{
    if (effect->verb == VERB_MAPS || effect->verb == VERB_REQUIRES)
        return effect_number(call, effect, KEY_FOR_WRITING) ? ACCESS_WRITE : ACCESS_READ;
    return effect->verb == VERB_READS    ? ACCESS_READ
           : effect->verb == VERB_WRITES ? ACCESS_WRITE
                                         : ACCESS_TOUCH;
}

static void add_ranges(struct action *action, const struct effect *effect)
{
    const struct call *call = action->call;
    struct numbers subjects = operand_numbers(call, effect->subject);
    struct numbers sizes = operand_numbers(call, effect->operands[KEY_SIZE]);
    for (uint64_t subject, size = 0; numbers_next(&subjects, &subject); size = 0) {
        struct access access = locate(action, effect, subject);
        access.mode = mode_of(call, effect);
        access.route = effect->verb == VERB_MAPS ? BY_MAPPING : BY_CALL;
        numbers_next(&sizes, &size);
        if (effect->operands[KEY_WIDTH])
            shape_box(&access, action, effect);
        else
            access.region = region_flat(
                saturated_sum(access.region.start, effect_number(call, effect, KEY_OFFSET)), size);
        /* A higher API's note is there only for the null that never reaches the lower one. */
        if (effect->verb != VERB_REQUIRES || access.is_null)
            add(action, access);
    }
}

static struct mapping *find_mapping(const struct action *action, const struct effect *effect,
                                    struct access *access)
{
    uint64_t subject = 0, pointer = effect_number(action->call, effect, KEY_POINTER);
    operand_number(action->call, effect->subject, &subject);
    *access = locate(action, effect, subject);
    if (access->object && access->object->memory.extras)
        ARRAY_EACH(mapping, access->object->memory.extras->mappings)
            if (mapping->pointer == pointer)
                return mapping;
    return NULL;
}

/* What the host wrote goes back to the device when it unmaps. */
static void add_unmapping(struct action *action, const struct effect *effect)
{
    struct access access;
    const struct mapping *mapping = find_mapping(action, effect, &access);
    if (!mapping)
        return;
    access.mode = mapping->for_writing ? ACCESS_WRITE : ACCESS_TOUCH;
    access.route = BY_MAPPING;
    access.region = mapping->region;
    add(action, access);
}

static void add_host_storage(struct action *action, const struct effect *effect)
{
    const struct call *call = action->call;
    if (!effect_number(call, effect, KEY_USES_HOST) &&
        !effect_number(call, effect, KEY_COPIES_HOST))
        return;
    uint64_t host = effect_number(call, effect, KEY_HOST);
    add(action, (struct access){.mode = ACCESS_TOUCH,
                                .is_address = true,
                                .is_null = !host,
                                .object = space_find_address(action->space, host),
                                .region = region_flat(host, number_or(call, effect, KEY_SIZE, 1))});
}

/* The next access of this mode that the call names itself, after `last`, or NULL. */
static const struct access *next_side(const struct action *action, const struct access *last,
                                      enum access_mode mode)
{
    for (size_t i = last ? last - action->accesses.items + 1 : 0; i < action->accesses.count; i++)
        if (action->accesses.items[i].route == BY_CALL && action->accesses.items[i].mode == mode)
            return &action->accesses.items[i];
    return NULL;
}

static void add_copy(struct action *action, const struct access *from, const struct access *to)
{
    bool from_host = from && is_on_host(from), to_host = to && is_on_host(to);
    enum direction direction = from_host ? (to_host ? HOST_TO_HOST : HOST_TO_DEVICE)
                                         : (to_host ? DEVICE_TO_HOST : DEVICE_TO_DEVICE);
    ARRAY_PUSH(action->work,
               (struct work){NULL, direction, region_size(from ? &from->region : &to->region)});
}

/* A copy that names one side reaches the other, on the device, by a symbol. */
static void add_copies(struct action *action)
{
    const struct access *from = next_side(action, NULL, ACCESS_READ),
                        *to = next_side(action, NULL, ACCESS_WRITE);
    if (from || (to && function_effect(action->call->function, VERB_WRITES)->operands[KEY_FROM]))
        add_copy(action, from, to);
    while (from && to && (from = next_side(action, from, ACCESS_READ)) &&
           (to = next_side(action, to, ACCESS_WRITE)))
        add_copy(action, from, to);
}

void ranges_prepare(struct action *action)
{
    const uint64_t ranged = VERB_BIT(READS) | VERB_BIT(WRITES) | VERB_BIT(TOUCHES) |
                            VERB_BIT(MAPS) | VERB_BIT(REQUIRES);
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        if ((ranged >> effect->verb & 1) && effect_holds(action->call, effect))
            add_ranges(action, effect);
        else if (effect->verb == VERB_UNMAPS)
            add_unmapping(action, effect);
        else if (effect->verb == VERB_CREATES && effect->operands[KEY_HOST] &&
                 effect_holds(action->call, effect))
            add_host_storage(action, effect);
    }
    if (!action->call->function->is_note)
        add_copies(action);
}

void ranges_apply_unmap(struct action *action, const struct effect *effect)
{
    struct access access;
    struct mapping *mapping = find_mapping(action, effect, &access);
    if (!mapping)
        return;
    struct memory_extras *extras = access.object->memory.extras;
    *mapping = extras->mappings.items[--extras->mappings.count];
}

void ranges_finish_map(struct action *action, const struct effect *effect)
{
    ARRAY_EACH(access, action->accesses) {
        if (!access->object || access->route != BY_MAPPING)
            continue;
        struct mapping mapping = {effect_number(action->call, effect, KEY_POINTER), access->region,
                                  access->mode == ACCESS_WRITE, origin_of(action->call)};
        ARRAY_PUSH(object_extras(access->object)->mappings, mapping);
    }
}
