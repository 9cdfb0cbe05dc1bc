/* A call's arguments and result, decoded by their types. A value borrows from its call. */
#ifndef FORMAT_VALUE_H
#define FORMAT_VALUE_H

#include "format/call.h"

enum value_kind {
    VALUE_SCALAR, /* `type` says how to show `number`; a pointer that was not followed is one */
    VALUE_STRING,
    VALUE_BYTES,
    VALUE_LIST, /* of `type` */
    VALUE_STRUCT,
    VALUE_MAP, /* a property list, or an array of pairs */
};

struct value {
    const struct type *type;
    uint64_t number; /* extended by sign if the type has one */
    struct span bytes;
    const struct call *call;
    /* One word, written at once: a value is copied right after it is made, which stalls the
     * processor if its parts were stored one by one. */
    enum value_kind kind : 8;
    bool is_cut : 1; /* there was more than was recorded */
    bool at_exit : 1, has_sized_items : 1, is_packed : 1;
    uint64_t depth : 52;
};

/* The bytes at `data` as an integer of this type. */
static inline uint64_t value_load(const struct type *type, const uint8_t *data, size_t size)
{
    /* A variable for each size: to read more of one than was just stored stalls the processor. */
    if (size >= sizeof(uint64_t)) {
        uint64_t wide;
        memcpy(&wide, data, sizeof wide);
        return wide;
    }
    if (size == sizeof(uint32_t)) {
        uint32_t narrow;
        memcpy(&narrow, data, sizeof narrow);
        return type->is_signed ? (uint64_t)(int32_t)narrow : narrow;
    }
    uint64_t number = size && type->is_signed && data[size - 1] >> 7 ? UINT64_MAX : 0;
    while (size--)
        number = number << 8 | data[size];
    return number;
}

/* A parameter or the result as it was passed: for a pointer, its address. */
static inline uint64_t call_number(const struct call *call, const struct member *member)
{
    const struct span *record = member == &call->function->result ? &call->exit : &call->entry;
    return record->size
               ? value_load(member->type, record->data + member->offset, member->type->size)
               : 0;
}

/* As a constant of its schema's status type has it. */
static inline uint64_t call_status(const struct call *call)
{
    return value_load(call->function->schema->status, (const uint8_t *)&call->status,
                      sizeof call->status);
}

/* NULL for success, and for a status that its schema does not name. */
static inline const struct constant *call_failure(const struct call *call)
{
    return call->status ? type_constant(call->function->schema->status, call_status(call)) : NULL;
}

/* The part of call_load that is not inline. */
void call_decode(const struct call *call, const struct member *param, struct value *value);

/* A parameter or the result; for a pointer, its target if that was recorded. */
__attribute__((always_inline)) static inline void
call_load(const struct call *call, const struct member *member, struct value *value)
{
    const struct function *function = call->function;
    const struct type *type = member->type;
    /* Most arguments are plain numbers, and most pointers NULL. */
    bool is_plain = type_is_scalar(type) && type->kind != TYPE_TEXT;
    uint64_t number = is_plain ? call_number(call, member) : 0;
    if (member == function->status && call->has_returned &&
        (member == &function->result || number)) {
        type = function->schema->status;
        number = call_status(call);
    } else if (member != &function->result &&
               (!is_plain || (number && member_has_target(member)))) {
        call_decode(call, member, value);
        return;
    }
    *value = (struct value){.kind = VALUE_SCALAR, .type = type, .number = number, .call = call};
}

/* The same, where a copy's cost does not matter. */
static inline struct value call_value(const struct call *call, const struct member *member)
{
    struct value value;
    call_load(call, member, &value);
    return value;
}

/* The type of what a parameter with `select` points to in this call. */
const struct type *call_selected_type(const struct call *call, const struct member *param);

/* In an array of pairs, the item of this name. False if there is none. */
bool value_look_up(const struct value *whole, const char *key, struct value *item);
/* Walks a list, struct or map. `*position` starts at 0. `key`, which may be NULL, gets a field's
 * name or a map's key. */
bool value_next(const struct value *whole, size_t *position, struct value *key, struct value *item);

/* Of a scalar among the bytes of a struct or a record; 0 if those are cut short. */
static inline uint64_t sibling_number(const struct member *sibling, struct span siblings)
{
    if ((size_t)sibling->offset + sibling->type->size > siblings.size)
        return 0;
    return value_load(sibling->type, siblings.data + sibling->offset, sibling->type->size);
}

/* A pointer whose target is not in the recording, or NULL. */
static inline bool value_is_address(const struct value *value)
{
    return value->kind == VALUE_SCALAR && value->type->kind == TYPE_POINTER;
}

#endif
