/* Arguments and results as trees, which unfold as far as they are looked at. */
#include "library/trace.h"
#include "model/names.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "views/log_values.h"
#include "views/scalar.h"

struct xputrace_value {
    struct xputrace_event *event;
    xputrace_value_kind kind;
    const char *name;
    /* Without a call, it is made here: a list of parameters, or a kernel's arguments or one. */
    struct value recorded;
    struct object *object; /* of a kernel's argument */
    struct xputrace_value *items;
    size_t count;
};

static xputrace_value_kind scalar_kind(const struct type *type)
{
    switch (type->kind) {
    case TYPE_FLOAT:
        return XPUTRACE_VALUE_REAL;
    case TYPE_BOOL:
        return XPUTRACE_VALUE_BOOL;
    case TYPE_ENUM:
    case TYPE_PROPERTIES:
        return XPUTRACE_VALUE_ENUM;
    case TYPE_FLAGS:
        return XPUTRACE_VALUE_FLAGS;
    case TYPE_HANDLE:
        return XPUTRACE_VALUE_HANDLE;
    case TYPE_POINTER:
        return XPUTRACE_VALUE_POINTER;
    default:
        return type->is_signed ? XPUTRACE_VALUE_SIGNED : XPUTRACE_VALUE_UNSIGNED;
    }
}

static struct xputrace_value wrap(struct xputrace_event *event, const char *name,
                                  struct value recorded)
{
    xputrace_value_kind kind = recorded.kind == VALUE_SCALAR   ? scalar_kind(recorded.type)
                               : recorded.kind == VALUE_STRING ? XPUTRACE_VALUE_STRING
                               : recorded.kind == VALUE_BYTES  ? XPUTRACE_VALUE_BYTES
                               : recorded.kind == VALUE_LIST   ? XPUTRACE_VALUE_LIST
                                                               : XPUTRACE_VALUE_STRUCT;
    return (struct xputrace_value){
        .event = event, .kind = kind, .name = name, .recorded = recorded};
}

static struct xputrace_value *new_values(struct xputrace_event *event, size_t count)
{
    return event_keep(event, memory_zeroed(count, sizeof(struct xputrace_value)));
}

static struct xputrace_value *new_group(struct xputrace_event *event, xputrace_value_kind kind,
                                        size_t count)
{
    struct xputrace_value *group = new_values(event, 1 + count);
    *group =
        (struct xputrace_value){.event = event, .kind = kind, .items = group + 1, .count = count};
    return group;
}

static const void *find_arguments(void *subject)
{
    struct xputrace_event *event = subject;
    const member_list *params = &event->call->function->params;
    struct xputrace_value *group = new_group(event, XPUTRACE_VALUE_STRUCT, params->count);
    for (size_t i = 0; i < params->count; i++)
        group->items[i] =
            wrap(event, params->items[i].name, call_value(event->call, &params->items[i]));
    return event->arguments = group;
}

const xputrace_value *xputrace_event_arguments(const xputrace_event *event)
{
    if (!event || !event->call)
        return NULL;
    return event->arguments ? event->arguments : event_look_up(event, find_arguments, event);
}

static const void *find_result(void *subject)
{
    struct xputrace_event *event = subject;
    struct xputrace_value *result = new_values(event, 1);
    *result = wrap(event, NULL, call_value(event->call, &event->call->function->result));
    result->recorded.at_exit = true;
    return result;
}

const xputrace_value *xputrace_event_result(const xputrace_event *event)
{
    return xputrace_event_returned(event) && event->call->function->result.type->size
               ? event_look_up(event, find_result, event)
               : NULL;
}

static const void *find_kernel_arguments(void *subject)
{
    const struct xputrace_object *kernel = subject;
    struct xputrace_event *event = kernel->event;
    const struct kernel_arguments *kept = kernels_find(&event->trace->kernels, kernel->object);
    struct xputrace_value *group =
        new_group(event, XPUTRACE_VALUE_LIST, kept ? kept->list.count : 0);
    for (size_t i = 0; kept && i < kept->list.count; i++) {
        const struct kernel_argument *argument = &kept->list.items[i];
        group->items[i] =
            (struct xputrace_value){.event = event,
                                    .kind = argument->kind,
                                    .object = argument->object,
                                    .recorded = {.kind = VALUE_BYTES,
                                                 .number = argument->number,
                                                 .bytes = {argument->bytes, argument->size},
                                                 .is_cut = argument->is_cut}};
    }
    return group;
}

const xputrace_value *xputrace_object_arguments(const xputrace_object *object)
{
    return object && object_is(object->object, ROLE_KERNEL)
               ? event_look_up(object->event, find_kernel_arguments, object)
               : NULL;
}

static const char *key_name(struct xputrace_event *event, const struct value *key)
{
    struct text name = {0};
    if (key->kind == VALUE_SCALAR)
        text_constant(&name, key->type, key->number);
    else if (key->bytes.size)
        text_bytes(&name, key->bytes.data, key->bytes.size);
    return event_keep(event, text_take(&name));
}

static const void *unfold(void *subject)
{
    struct xputrace_value *whole = subject;
    struct xputrace_event *event = whole->event;
    struct value key, item;
    size_t count = 0, position = 0;
    while (value_next(&whole->recorded, &position, NULL, &item) && ++event->items <= ITEM_LIMIT)
        count++;
    whole->recorded.is_cut |= event->items > ITEM_LIMIT;
    struct xputrace_value *items = new_values(event, count);
    position = 0;
    for (size_t i = 0; i < count && value_next(&whole->recorded, &position, &key, &item); i++)
        items[i] =
            wrap(event, whole->kind == XPUTRACE_VALUE_LIST ? NULL : key_name(event, &key), item);
    whole->count = count;
    return whole->items = items;
}

size_t xputrace_value_count(const xputrace_value *value)
{
    if (!value || (value->kind != XPUTRACE_VALUE_LIST && value->kind != XPUTRACE_VALUE_STRUCT))
        return 0;
    if (!value->items)
        event_look_up(value->event, unfold, value);
    return value->count;
}

const xputrace_value *xputrace_value_item(const xputrace_value *value, size_t index)
{
    return index < xputrace_value_count(value) ? &value->items[index] : NULL;
}

const xputrace_value *xputrace_value_field(const xputrace_value *value, const char *name)
{
    for (size_t i = 0; name && i < xputrace_value_count(value); i++)
        if (value->items[i].name && strcmp(value->items[i].name, name) == 0)
            return &value->items[i];
    return NULL;
}

xputrace_value_kind xputrace_value_get_kind(const xputrace_value *value)
{
    return value ? value->kind : XPUTRACE_VALUE_NONE;
}

const char *xputrace_value_name(const xputrace_value *value)
{
    return value ? value->name : NULL;
}

uint64_t xputrace_value_number(const xputrace_value *value)
{
    uint64_t number = value && value->kind != XPUTRACE_VALUE_REAL ? value->recorded.number : 0;
    if (value && value->kind == XPUTRACE_VALUE_BYTES)
        value_is_word(&value->recorded, &number);
    return number;
}

double xputrace_value_real(const xputrace_value *value)
{
    return value && value->kind == XPUTRACE_VALUE_REAL ? value_real(&value->recorded) : 0;
}

static const void *copy_data(void *subject)
{
    const struct xputrace_value *value = subject;
    return event_keep(value->event,
                      memory_copy(value->recorded.bytes.data, value->recorded.bytes.size));
}

const char *xputrace_value_data(const xputrace_value *value, size_t *size)
{
    bool has_data =
        value && (value->kind == XPUTRACE_VALUE_STRING || value->kind == XPUTRACE_VALUE_BYTES);
    const char *data = has_data ? event_look_up(value->event, copy_data, value) : NULL;
    if (size)
        *size = data ? value->recorded.bytes.size : 0;
    return data;
}

bool xputrace_value_is_cut(const xputrace_value *value)
{
    xputrace_value_count(value);
    return value && value->recorded.is_cut;
}

static struct object *object_of(const struct xputrace_value *value)
{
    struct value_printer printer = {&(struct view_options){0}, value->event->action, 0};
    return value->recorded.call ? log_object_of(&printer, &value->recorded) : value->object;
}

const xputrace_object *xputrace_value_object(const xputrace_value *value)
{
    return value ? event_object(value->event, object_of(value)) : NULL;
}

static void text_value(struct text *out, const struct xputrace_value *value);

static void text_group(struct text *out, const struct xputrace_value *group)
{
    text_char(out, group->kind == XPUTRACE_VALUE_LIST ? '[' : '(');
    for (size_t i = 0; i < group->count; i++) {
        text_add(out, i ? ", " : "");
        if (group->items[i].name) {
            text_safe(out, group->items[i].name);
            text_char(out, '=');
        }
        text_value(out, &group->items[i]);
    }
    text_char(out, group->kind == XPUTRACE_VALUE_LIST ? ']' : ')');
}

static void text_value(struct text *out, const struct xputrace_value *value)
{
    const struct value *recorded = &value->recorded;
    struct view_options options = {.out = out, .shows_addresses = !recorded->call};
    if (value->object) {
        text_object(out, value->object);
        if (recorded->number != value->object->handle)
            text_format(out, "+%lu", recorded->number - value->object->handle);
    } else if (recorded->call || value->kind == XPUTRACE_VALUE_BYTES) {
        log_value(&(struct value_printer){&options, value->event->action, 0}, recorded);
    } else if (value->items) {
        text_group(out, value);
    } else if (value->kind == XPUTRACE_VALUE_LOCAL_MEMORY) {
        text_format(out, "local[%lu]", recorded->number);
    } else if (recorded->number) {
        text_hex(out, recorded->number);
    } else {
        text_add(out, value->kind == XPUTRACE_VALUE_NONE ? "unset" : "NULL");
    }
}

static const void *make_text(void *subject)
{
    const struct xputrace_value *value = subject;
    struct text text = {0};
    text_value(&text, value);
    return event_keep(value->event, text_take(&text));
}

const char *xputrace_value_text(const xputrace_value *value)
{
    return value ? event_look_up(value->event, make_text, value) : NULL;
}
