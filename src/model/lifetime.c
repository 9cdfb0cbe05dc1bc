#include "model/lifetime.h"

static inline void add_use(struct action *action, const struct member *param,
                           const struct type *type, uint64_t handle)
{
    struct object *object = space_find(action->space, handle, type->object);
    if (object)
        ARRAY_PUSH(action->uses, (struct use){object_hold(object), param, NULL});
    if (object && object->type->dependent && object->parent)
        ARRAY_PUSH(action->uses, (struct use){object_hold(object->parent), param, NULL});
}

void lifetime_find_uses(struct action *action)
{
    const struct call *call = action->call;
    for (uint64_t left = call->function->meaning->handle_inputs; left; left &= left - 1) {
        const struct member *param = &call->function->params.items[__builtin_ctzll(left)];
        const struct type *target = param->type->target;
        if (param->type->object) {
            add_use(action, param, param->type, call_number(call, param));
        } else if (call_number(call, param)) {
            struct numbers handles = {.value = call_value(call, param)};
            for (uint64_t handle;
                 !value_is_address(&handles.value) && numbers_next(&handles, &handle);)
                add_use(action, param, target, handle);
        }
    }
}

bool lifetime_uses_are_alive(const struct space *space, const struct call *call)
{
    for (uint64_t left = call->function->meaning->handle_inputs; left; left &= left - 1) {
        const struct member *param = &call->function->params.items[__builtin_ctzll(left)];
        const struct object_type *type = param->type->object;
        if (!type)
            return false;
        const struct object *object = space_find(space, call_number(call, param), type);
        if (object && (object->is_released ||
                       (type->dependent && object->parent && object->parent->is_released)))
            return false;
    }
    return true;
}

/* One call may unmap several mappings that lie back to back. */
static void drop_following(struct action *action, const struct effect *effect, uint64_t start)
{
    uint64_t size = effect_number(action->call, effect, KEY_SIZE);
    for (struct object *last = ARRAY_LAST(action->drops).object; size && last;) {
        uint64_t next = last->memory.start + last->memory.size;
        last = next > last->memory.start && next - start < size
                   ? space_find_address(action->space, next)
                   : NULL;
        if (last && (last->is_released || last->handle != next))
            return;
        if (last)
            ARRAY_PUSH(action->drops, (struct drop){effect, next, object_hold(last), false});
    }
}

void lifetime_prepare_drop(struct action *action, const struct effect *effect)
{
    const struct object_type *type = operand_object_type(effect->subject);
    struct numbers subjects = operand_numbers(action->call, effect->subject);
    for (uint64_t subject; numbers_next(&subjects, &subject);) {
        if (!subject || (effect->verb != VERB_FREES && (!type || type->uncounted)))
            continue;
        struct object *object = effect->verb == VERB_FREES
                                    ? space_find_address(action->space, subject)
                                    : space_find(action->space, subject, type);
        ARRAY_PUSH(action->drops, (struct drop){effect, subject, object_hold(object), false});
        if (effect->verb == VERB_FREES)
            drop_following(action, effect, subject);
    }
}

static void change_references(struct object *object, const struct call *call, int change)
{
    object->references += change;
    object->own_references += call->is_beneath ? 0 : change;
    if (object->references > 0)
        space_revive(object);
    else if (!object->is_released && !object->is_borrowed)
        space_release(object, origin_of(call));
}

void lifetime_retain(struct action *action, const struct effect *effect, int change)
{
    struct object *object = action_object(action, effect->subject);
    /* A retain brings back only what something else has kept alive. */
    if (!object || object->type->uncounted ||
        (object->is_released && !object->children && !object->was_handed_out))
        return;
    change_references(object, action->call, change);
    if (!action->call->is_beneath)
        object->retained = origin_of(action->call);
}

void lifetime_apply_drops(struct action *action)
{
    ARRAY_EACH(drop, action->drops) {
        struct object *object = drop->object;
        if (!object || object->is_released || object->handle != drop->address)
            continue;
        drop->took_effect = true;
        if (drop->effect->verb != VERB_RELEASES)
            object->references = 1;
        change_references(object, action->call, -1);
        if (object_is(object, ROLE_MEMORY) && object->memory.is_registered)
            space_forget(object);
    }
}

void lifetime_undo_drops(struct action *action)
{
    ARRAY_EACH(drop, action->drops)
        if (drop->took_effect && drop->object->is_listed)
            change_references(drop->object, action->call, 1);
}

bool drop_is_safe_while_pending(const struct action *action, const struct drop *drop)
{
    if (drop->effect->operands[KEY_UNSAFE_ABOVE] && space_is_driven(action->space))
        return drop->object->is_runtimes;
    return drop->effect->verb != VERB_FREES || effect_says(drop->effect, KEY_PENDING, "waits") ||
           effect_says(drop->effect, KEY_PENDING, "defers") || drop_may_wait(drop) ||
           drop->object->is_borrowed;
}

bool drop_may_wait(const struct drop *drop)
{
    return drop->effect->verb == VERB_FREES && !drop->object->memory.is_stream_ordered &&
           effect_says(drop->effect, KEY_PENDING, "may-wait");
}
