#include "format/value.h"

/* Ends a chain of structs that loops. */
enum { VALUE_DEPTH_LIMIT = 24 };

struct attachment {
    struct span bytes;
    bool is_cut;
};

/* By parameter, or by address. Of several at one address, the longest is taken. */
static struct attachment find_attachment(const struct call *call, bool at_exit, unsigned owner,
                                         uint64_t address)
{
    const struct span *record = at_exit ? &call->exit : &call->entry;
    struct attachment best = {0};
    size_t at = at_exit ? call->function->exit_size : call->function->entry_size;
    for (unsigned count = 0; at + RECORD_WORD <= record->size && count < ATTACHMENT_COUNT_LIMIT;
         count++) {
        uint32_t word, number;
        memcpy(&word, record->data + at, sizeof word);
        bool has_address = word >> ATTACHMENT_OWNER_SHIFT == ATTACHMENT_BY_ADDRESS;
        const uint8_t *place = record->data + at + RECORD_WORD;
        struct span bytes = {place + (has_address ? sizeof address : 0),
                             word & ATTACHMENT_SIZE_MASK};
        at = bytes.data - record->data + record_padded(bytes.size);
        if (at > record->size)
            break;
        if (word >> ATTACHMENT_OWNER_SHIFT != owner ||
            (has_address && memcmp(place, &address, sizeof address) != 0))
            continue;
        if ((word & ATTACHMENT_IN_TABLE) && bytes.size == sizeof number) {
            memcpy(&number, bytes.data, sizeof number);
            bytes = table_get(call_table(call), number, TABLE_BYTES);
        }
        if (!best.bytes.data || bytes.size > best.bytes.size)
            best = (struct attachment){bytes, word & ATTACHMENT_CUT};
        if (!has_address)
            break;
    }
    return best;
}

static inline struct value with(const struct value *context, enum value_kind kind,
                                const struct type *type, struct span bytes)
{
    return (struct value){.kind = kind,
                          .type = type,
                          .bytes = bytes,
                          .call = context->call,
                          .at_exit = context->at_exit,
                          .depth = context->depth + 1};
}

static inline struct value scalar(const struct value *context, const struct type *type,
                                  uint64_t number)
{
    struct value value = with(context, VALUE_SCALAR, type, (struct span){0});
    value.number = number;
    return value;
}

static struct value many(const struct value *context, const struct type *element, struct span bytes)
{
    if (element->kind == TYPE_CHAR)
        return with(context, VALUE_STRING, element,
                    (struct span){bytes.data, strnlen((const char *)bytes.data, bytes.size)});
    if (!element->size || (element->kind == TYPE_INTEGER && element->size == 1))
        return with(context, VALUE_BYTES, element, bytes);
    bool is_map =
        element->kind == TYPE_PROPERTIES || (element->is_pair && element->fields.count > 1);
    return with(context, is_map ? VALUE_MAP : VALUE_LIST, element, bytes);
}

/* A runtime may answer a query with fewer or more bytes than its type has. */
static struct value one(const struct value *context, const struct type *type, struct span bytes)
{
    if (type->size && bytes.size > type->size)
        bytes.size = type->size;
    if (context->depth > VALUE_DEPTH_LIMIT || !bytes.size)
        return with(context,
                    type->target && type->target->kind == TYPE_CHAR ? VALUE_STRING : VALUE_BYTES,
                    type, bytes);
    if (type->kind == TYPE_ARRAY)
        return many(context, type->target, bytes);
    if (type->kind == TYPE_TEXT) {
        struct span text = table_get(call_table(context->call),
                                     value_load(type, bytes.data, bytes.size), TABLE_BYTES);
        return with(context, VALUE_STRING, type, text.data ? text : (struct span){bytes.data, 0});
    }
    if (type_is_scalar(type))
        return scalar(context, type, value_load(type, bytes.data, bytes.size));
    return with(context, type->kind == TYPE_STRUCT ? VALUE_STRUCT : VALUE_BYTES, type, bytes);
}

/* `siblings` are the bytes that the members' offsets count from. */
static uint64_t sibling_number(const struct member *sibling, struct span siblings)
{
    if ((size_t)sibling->offset + sibling->type->size > siblings.size)
        return 0;
    return value_load(sibling->type, siblings.data + sibling->offset, sibling->type->size);
}

static const struct type *selected_type(const struct type *selector, uint64_t number)
{
    const struct constant *constant = type_constant(selector, number);
    return constant ? constant->selects : NULL;
}

static struct value target_of(const struct value *context, const struct member *member,
                              struct span siblings, struct span bytes)
{
    static const struct type byte = {.kind = TYPE_INTEGER, .size = 1};
    const struct type *target = member->type->target, *selected = NULL;
    if (member->is_packed) {
        struct value list = with(context, VALUE_LIST, &byte, bytes);
        list.is_packed = true;
        return list;
    }
    if (member->select)
        selected = selected_type(member->select->type, sibling_number(member->select, siblings));
    else if (member->chain && bytes.size >= member->chain->size)
        selected = selected_type(member->chain,
                                 value_load(member->chain, bytes.data, member->chain->size));
    if (selected)
        return one(context, selected, bytes);
    uint64_t count = member->count ? sibling_number(member->count, siblings) : member->fixed_count;
    if (count && count < bytes.size / type_element_size(member->type))
        bytes.size = count * type_element_size(member->type);
    bool is_many = member->count || member->fixed_count > 1 || !target->size ||
                   target->kind == TYPE_CHAR || target->kind == TYPE_PROPERTIES;
    if (!is_many)
        return one(context, target, bytes);
    struct value list = many(context, target, bytes);
    list.has_sized_items = member->lengths != NULL;
    return list;
}

/* `pointer` is the scalar that `member` has. */
static struct value follow(const struct value *pointer, const struct member *member,
                           struct span siblings, unsigned owner)
{
    if (!pointer->number || !member_has_target(member))
        return *pointer;
    struct attachment attachment =
        find_attachment(pointer->call, pointer->at_exit, owner, pointer->number);
    /* What the hook attaches itself is an input, also inside a struct that the call fills in. */
    if (!attachment.bytes.data && pointer->at_exit && member->is_attached)
        attachment = find_attachment(pointer->call, false, owner, pointer->number);
    if (!attachment.bytes.data)
        return *pointer;
    struct value target = target_of(pointer, member, siblings, attachment.bytes);
    target.is_cut = attachment.is_cut;
    /* A pointer to one pointer, such as a string that is an output. */
    if (value_is_address(&target) && !member->select)
        return follow(&target, &(struct member){.type = target.type}, (struct span){0},
                      ATTACHMENT_BY_ADDRESS);
    return target;
}

static struct value member_value(const struct value *context, const struct member *member,
                                 struct span siblings, unsigned owner)
{
    struct span bytes = {siblings.data + member->offset, member->type->size};
    if (member->type->kind == TYPE_UNION && member->select && context->depth <= VALUE_DEPTH_LIMIT) {
        struct value inner = with(context, VALUE_BYTES, member->type, bytes);
        ARRAY_EACH(field, member->type->fields)
            if (field->when && field->when->number == sibling_number(member->select, siblings))
                return member_value(&inner, field, bytes, ATTACHMENT_BY_ADDRESS);
    }
    struct value value = one(context, member->type, bytes);
    return value_is_address(&value) ? follow(&value, member, siblings, owner) : value;
}

struct value call_decode(const struct call *call, const struct member *param)
{
    struct value context = {.call = call};
    context.at_exit = param->is_output &&
                      (!param->is_input || find_attachment(call, true, param->index, 0).bytes.data);
    if (param->type->kind != TYPE_POINTER)
        return member_value(&context, param, call->entry, param->index);
    struct value pointer = scalar(&context, param->type, call_number(call, param));
    return follow(&pointer, param, call->entry, param->index);
}

static bool next_field(const struct value *whole, size_t *position, struct value *key,
                       struct value *item)
{
    if (*position >= whole->type->fields.count)
        return false;
    const struct member *field = &whole->type->fields.items[(*position)++];
    if ((size_t)field->offset + field->type->size > whole->bytes.size)
        return false;
    *key = with(whole, VALUE_STRING, NULL,
                (struct span){(const uint8_t *)field->name, strlen(field->name)});
    *item = member_value(whole, field, whole->bytes, ATTACHMENT_BY_ADDRESS);
    return true;
}

/* Empty at the end. */
static struct span next_element(const struct value *whole, size_t *position)
{
    size_t size = whole->type->size;
    if (*position + size > whole->bytes.size)
        return (struct span){0};
    *position += size;
    return (struct span){whole->bytes.data + *position - size, size};
}

static bool is_zero(const struct type *type, struct span element)
{
    return !element.size || !value_load(type, element.data, element.size);
}

static bool next_property(const struct value *whole, size_t *position, struct value *key,
                          struct value *item)
{
    static const struct type plain = {.kind = TYPE_POINTER, .size = sizeof(uint64_t)};
    struct span name = next_element(whole, position);
    if (is_zero(whole->type, name))
        return false;
    *key = scalar(whole, whole->type, value_load(whole->type, name.data, name.size));
    const struct type *type = selected_type(whole->type, key->number);
    struct span bytes = next_element(whole, position);
    if (!type || type->kind != TYPE_ARRAY) {
        *item = one(whole, type ? type : &plain, bytes);
        return bytes.size;
    }
    struct span list = {bytes.data, 0};
    for (; !is_zero(whole->type, bytes); bytes = next_element(whole, position))
        list.size += bytes.size;
    *item = one(whole, type, list);
    return list.data;
}

/* Each item has its size in a word before it. */
static bool next_packed(const struct value *whole, size_t *position, struct value *item)
{
    uint32_t size;
    if (*position + sizeof size > whole->bytes.size)
        return false;
    memcpy(&size, whole->bytes.data + *position, sizeof size);
    *position += sizeof size;
    if (size > whole->bytes.size - *position)
        return false;
    *item =
        with(whole, VALUE_BYTES, whole->type, (struct span){whole->bytes.data + *position, size});
    *position += record_padded(size);
    return true;
}

bool value_next(const struct value *whole, size_t *position, struct value *key, struct value *item)
{
    struct value ignored;
    key = key ? key : &ignored;
    if (whole->is_packed)
        return next_packed(whole, position, item);
    if (whole->kind == VALUE_STRUCT)
        return next_field(whole, position, key, item);
    if (whole->kind == VALUE_MAP && whole->type->kind == TYPE_PROPERTIES)
        return next_property(whole, position, key, item);
    struct span element =
        whole->kind >= VALUE_LIST ? next_element(whole, position) : (struct span){0};
    if (!element.size)
        return false;
    if (whole->kind == VALUE_MAP) {
        *key = member_value(whole, &whole->type->fields.items[0], element, ATTACHMENT_BY_ADDRESS);
        *item =
            member_value(whole, &ARRAY_LAST(whole->type->fields), element, ATTACHMENT_BY_ADDRESS);
    } else {
        /* The count is only a ceiling: each item's own attachment has its length. */
        struct member member = {.type = whole->type,
                                .fixed_count = whole->has_sized_items ? UINT32_MAX : 0};
        *item = member_value(whole, &member, element, ATTACHMENT_BY_ADDRESS);
    }
    return true;
}
