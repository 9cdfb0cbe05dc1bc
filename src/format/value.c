#include "format/value.h"

/* Ends a chain of structs that loops. */
enum { VALUE_DEPTH_LIMIT = 24 };

struct attachment {
    struct span bytes;
    bool is_cut;
};

/* By parameter, or by address. Of several at one address, the longest is taken. */
static inline struct attachment find_attachment(const struct call *call, bool at_exit,
                                                unsigned owner, uint64_t address)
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

/* What a value's parts inherit. Values are decoded in place, since to copy one that was just made
 * stalls the processor. */
struct scope {
    const struct call *call;
    uint32_t depth;
    bool at_exit;
};

static inline struct scope inside(const struct value *value)
{
    return (struct scope){value->call, value->depth, value->at_exit};
}

static inline void set(struct value *value, struct scope scope, enum value_kind kind,
                       const struct type *type, struct span bytes)
{
    *value = (struct value){.kind = kind,
                            .type = type,
                            .bytes = bytes,
                            .call = scope.call,
                            .at_exit = scope.at_exit,
                            .depth = scope.depth + 1};
}

static inline void set_scalar(struct value *value, struct scope scope, const struct type *type,
                              uint64_t number)
{
    set(value, scope, VALUE_SCALAR, type, (struct span){0});
    value->number = number;
}

static inline void set_many(struct value *value, struct scope scope, const struct type *element,
                            struct span bytes)
{
    enum value_kind kind = VALUE_LIST;
    if (element->kind == TYPE_CHAR) {
        kind = VALUE_STRING;
        bytes.size = strnlen((const char *)bytes.data, bytes.size);
    } else if (!element->size || (element->kind == TYPE_INTEGER && element->size == 1)) {
        kind = VALUE_BYTES;
    } else if (element->kind == TYPE_PROPERTIES ||
               (element->is_pair && element->fields.count > 1)) {
        kind = VALUE_MAP;
    }
    set(value, scope, kind, element, bytes);
}

/* A runtime may answer a query with fewer or more bytes than its type has. */
__attribute__((always_inline)) static inline void
set_one(struct value *value, struct scope scope, const struct type *type, struct span bytes)
{
    if (type->size && bytes.size > type->size)
        bytes.size = type->size;
    if (scope.depth > VALUE_DEPTH_LIMIT || !bytes.size) {
        bool is_string = type->target && type->target->kind == TYPE_CHAR;
        set(value, scope, is_string ? VALUE_STRING : VALUE_BYTES, type, bytes);
    } else if (type->kind == TYPE_ARRAY) {
        set_many(value, scope, type->target, bytes);
    } else if (type->kind == TYPE_TEXT) {
        struct span text = table_get(call_table(scope.call),
                                     value_load(type, bytes.data, bytes.size), TABLE_BYTES);
        set(value, scope, VALUE_STRING, type, text.data ? text : (struct span){bytes.data, 0});
    } else if (type_is_scalar(type)) {
        set_scalar(value, scope, type, value_load(type, bytes.data, bytes.size));
    } else {
        set(value, scope, type->kind == TYPE_STRUCT ? VALUE_STRUCT : VALUE_BYTES, type, bytes);
    }
}

static const struct type *selected_type(const struct type *selector, uint64_t number)
{
    const struct constant *constant = type_constant(selector, number);
    return constant ? constant->selects : NULL;
}

static inline void set_target(struct value *value, struct scope scope, const struct member *member,
                              struct span siblings, struct span bytes)
{
    static const struct type byte = {.kind = TYPE_INTEGER, .size = 1};
    const struct type *target = member->type->target, *selected = NULL;
    if (member->is_packed) {
        set(value, scope, VALUE_LIST, &byte, bytes);
        value->is_packed = true;
        return;
    }
    if (member->select)
        selected = selected_type(member->select->type, sibling_number(member->select, siblings));
    else if (member->chain && bytes.size >= member->chain->size)
        selected = selected_type(member->chain,
                                 value_load(member->chain, bytes.data, member->chain->size));
    uint64_t count = member->count ? sibling_number(member->count, siblings) : member->fixed_count;
    uint32_t unit = type_element_size(member->type);
    if (!selected && count && count < bytes.size && (count + 1) * unit <= bytes.size)
        bytes.size = count * unit;
    bool is_many = member->count || member->fixed_count > 1 || !target->size ||
                   target->kind == TYPE_CHAR || target->kind == TYPE_PROPERTIES;
    if (selected || !is_many) {
        set_one(value, scope, selected ? selected : target, bytes);
        return;
    }
    set_many(value, scope, target, bytes);
    if (member->lengths)
        value->has_sized_items = true;
}

/* Turns the pointer that `member` has into its target, if that was recorded. */
static void follow(struct value *value, const struct member *member, struct span siblings,
                   unsigned owner)
{
    if (!value->number || !member_has_target(member))
        return;
    struct attachment attachment =
        find_attachment(value->call, value->at_exit, owner, value->number);
    /* What the hook attaches itself is an input, also inside a struct that the call fills in. */
    if (!attachment.bytes.data && value->at_exit && member->is_attached)
        attachment = find_attachment(value->call, false, owner, value->number);
    if (!attachment.bytes.data)
        return;
    set_target(value, inside(value), member, siblings, attachment.bytes);
    if (attachment.is_cut)
        value->is_cut = true;
    /* A pointer to one pointer, such as a string that is an output. */
    if (value_is_address(value) && !member->select)
        follow(value, &(struct member){.type = value->type}, (struct span){0},
               ATTACHMENT_BY_ADDRESS);
}

static void set_member(struct value *value, struct scope scope, const struct member *member,
                       struct span siblings, unsigned owner)
{
    struct span bytes = {siblings.data + member->offset, member->type->size};
    if (member->type->kind == TYPE_UNION && member->select && scope.depth <= VALUE_DEPTH_LIMIT) {
        uint64_t selector = sibling_number(member->select, siblings);
        ARRAY_EACH(field, member->type->fields) {
            if (field->when && field->when->number == selector) {
                scope.depth++;
                set_member(value, scope, field, bytes, ATTACHMENT_BY_ADDRESS);
                return;
            }
        }
    }
    set_one(value, scope, member->type, bytes);
    if (value_is_address(value))
        follow(value, member, siblings, owner);
}

static inline bool decode_counted(const struct call *call, const struct member *param,
                                  struct value *value)
{
    uint64_t count = call_number(call, param->count);
    struct attachment attachment = find_attachment(call, false, param->index, 0);
    if (!attachment.bytes.data || attachment.is_cut ||
        attachment.bytes.size != count * type_element_size(param->type))
        return false;
    set_many(value, (struct scope){call, 1, false}, param->type->target, attachment.bytes);
    return true;
}

static inline bool decode_output(const struct call *call, const struct member *param,
                                 struct value *value)
{
    const struct type *type = param->type->target;
    struct attachment attachment = find_attachment(call, true, param->index, 0);
    if (attachment.is_cut || attachment.bytes.size != type->size)
        return false;
    set_scalar(value, (struct scope){call, 1, true}, type,
               value_load(type, attachment.bytes.data, type->size));
    return true;
}

void call_decode(const struct call *call, const struct member *param, struct value *value)
{
    if (param->form == FORM_COUNTED
            ? decode_counted(call, param, value)
            : param->form == FORM_OUTPUT && decode_output(call, param, value))
        return;
    struct scope scope = {.call = call};
    scope.at_exit = param->is_output &&
                    (!param->is_input || find_attachment(call, true, param->index, 0).bytes.data);
    set_member(value, scope, param, call->entry, param->index);
}

const struct type *call_selected_type(const struct call *call, const struct member *param)
{
    const struct type *selected =
        selected_type(param->select->type, call_number(call, param->select));
    return selected ? selected : param->type->target;
}

static bool next_field(const struct value *whole, size_t *position, struct value *key,
                       struct value *item)
{
    if (*position >= whole->type->fields.count)
        return false;
    const struct member *field = &whole->type->fields.items[(*position)++];
    if ((size_t)field->offset + field->type->size > whole->bytes.size)
        return false;
    if (key)
        set(key, inside(whole), VALUE_STRING, NULL,
            (struct span){(const uint8_t *)field->name, strlen(field->name)});
    set_member(item, inside(whole), field, whole->bytes, ATTACHMENT_BY_ADDRESS);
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
    uint64_t number = value_load(whole->type, name.data, name.size);
    if (key)
        set_scalar(key, inside(whole), whole->type, number);
    const struct type *type = selected_type(whole->type, number);
    struct span bytes = next_element(whole, position);
    if (!type || type->kind != TYPE_ARRAY) {
        set_one(item, inside(whole), type ? type : &plain, bytes);
        return bytes.size;
    }
    struct span list = {bytes.data, 0};
    for (; !is_zero(whole->type, bytes); bytes = next_element(whole, position))
        list.size += bytes.size;
    set_one(item, inside(whole), type, list);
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
    set(item, inside(whole), VALUE_BYTES, whole->type,
        (struct span){whole->bytes.data + *position, size});
    *position += record_padded(size);
    return true;
}

static bool has_key(const struct value *whole, struct span pair, const char *wanted, size_t length)
{
    struct value key;
    set_member(&key, inside(whole), whole->type->fields.items, pair, ATTACHMENT_BY_ADDRESS);
    return key.kind == VALUE_STRING && key.bytes.size == length &&
           memcmp(key.bytes.data, wanted, length) == 0;
}

bool value_look_up(const struct value *whole, const char *key, struct value *item)
{
    if (whole->kind != VALUE_MAP || !whole->type->is_pair)
        return false;
    size_t position = 0, length = strlen(key);
    for (struct span pair; (pair = next_element(whole, &position)).size;) {
        if (has_key(whole, pair, key, length)) {
            set_member(item, inside(whole), &ARRAY_LAST(whole->type->fields), pair,
                       ATTACHMENT_BY_ADDRESS);
            return true;
        }
    }
    return false;
}

bool value_next(const struct value *whole, size_t *position, struct value *key, struct value *item)
{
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
    const struct type *type = whole->type;
    if (whole->kind == VALUE_MAP) {
        if (key)
            set_member(key, inside(whole), type->fields.items, element, ATTACHMENT_BY_ADDRESS);
        set_member(item, inside(whole), &ARRAY_LAST(type->fields), element, ATTACHMENT_BY_ADDRESS);
        return true;
    }
    /* The count is only a ceiling: each item's own attachment has its length. */
    uint64_t count = whole->has_sized_items ? UINT32_MAX : 0;
    set_one(item, inside(whole), type, element);
    if (value_is_address(item))
        follow(item, &(struct member){.type = type, .fixed_count = count}, element,
               ATTACHMENT_BY_ADDRESS);
    return true;
}
