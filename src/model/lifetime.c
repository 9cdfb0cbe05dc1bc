#include "model/lifetime.h"

static void add_use(struct action *action, const struct member *param, const struct type *type,
                    uint64_t handle)
{
    struct object *object = space_find(action->space, handle, type->object);
    if (object)
        ARRAY_PUSH(action->uses, (struct use){object_hold(object), param});
}

void lifetime_find_uses(struct action *action)
{
    const struct call *call = action->call;
    ARRAY_EACH(param, call->function->params) {
        const struct type *target = param->type->target;
        if (param->type->object) {
            add_use(action, param, param->type, call_number(call, param));
        } else if (param->is_input && !param->is_output && target && target->object &&
                   call_number(call, param)) {
            struct numbers handles = {.value = call_value(call, param)};
            for (uint64_t handle;
                 !value_is_address(&handles.value) && numbers_next(&handles, &handle);)
                add_use(action, param, target, handle);
        }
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
    return drop->effect->verb != VERB_FREES ||
           strcmp(effect_word(drop->effect, KEY_PENDING), "waits") == 0;
}
