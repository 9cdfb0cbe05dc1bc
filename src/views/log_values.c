#include "views/log_values.h"

#include "model/arguments.h"
#include "model/names.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "views/scalar.h"

enum { STRING_LIMIT = 80, BYTES_LIMIT = 32, LIST_LIMIT = 16 };

struct object *log_find_object(const struct value_printer *printer, const struct value *value)
{
    const struct action *action = printer->action;
    if (printer->options->shows_addresses)
        return NULL;
    uint64_t word;
    if (value->kind == VALUE_BYTES && action_does(action, VERB_PASSES))
        return value_is_word(value, &word) ? space_find_address(action->space, word) : NULL;
    if (value->kind == VALUE_BYTES)
        return action_does(action, VERB_SETS_ARGUMENT) ? arguments_object_in(action, value) : NULL;
    struct object *object = value->at_exit ? action_find_made(action, value->number) : NULL;
    if (object)
        return object;
    if (value->type->object)
        return space_find(action->space, value->number, value->type->object);
    /* Inside freed memory, a pointer is more likely the host's, which has taken it over. */
    object = value->type->target && value->type->target->size
                 ? NULL
                 : space_find_address(action->space, value->number);
    return object && (!object->is_released || object->handle == value->number) ? object : NULL;
}

static void log_object(struct text *out, struct object *object, const struct value *value)
{
    text_colour(out, CYAN);
    text_object(out, object);
    uint64_t address = value->number;
    if ((value_is_address(value) || value_is_word(value, &address)) && address != object->handle) {
        text_char(out, '+');
        text_unsigned(out, address - object->handle);
    }
    text_colour(out, PLAIN);
}

static void log_scalar(struct text *out, const struct value *value)
{
    enum type_kind kind = value->type->kind;
    if (kind == TYPE_ENUM || kind == TYPE_FLAGS || kind == TYPE_PROPERTIES)
        text_constant(out, value->type, value->number);
    else if (kind == TYPE_BOOL)
        text_add(out, value->number ? "true" : "false");
    else if (kind == TYPE_FLOAT)
        text_format(out, "%g", value_real(value));
    else if (kind != TYPE_HANDLE && kind != TYPE_POINTER)
        text_integer(out, value->type, value->number);
    else if (value->number)
        text_hex(out, value->number);
    else
        text_add(out, "NULL");
}

static size_t shown_size(const struct value_printer *printer, size_t size, size_t limit)
{
    return printer->options->shows_all || size <= limit ? size : limit;
}

__attribute__((noinline)) static void log_bytes(const struct value_printer *printer,
                                                const struct value *value)
{
    struct text *out = printer->options->out;
    size_t size = value->bytes.size, shown = shown_size(printer, size, BYTES_LIMIT);
    uint64_t word;
    if (value_is_word(value, &word)) {
        text_hex(out, word);
        return;
    }
    text_char(out, '<');
    text_hex_bytes(out, value->bytes.data, shown);
    if (shown < size || value->is_cut)
        text_format(out, "... %zu%s bytes", size, value->is_cut ? "+" : "");
    text_char(out, '>');
}

__attribute__((noinline)) static void log_string(const struct value_printer *printer,
                                                 const struct value *value)
{
    struct text *out = printer->options->out;
    size_t shown = shown_size(printer, value->bytes.size, STRING_LIMIT);
    text_colour(out, GREEN);
    text_quoted(out, value->bytes.data, shown);
    text_colour(out, PLAIN);
    if (shown < value->bytes.size || value->is_cut)
        text_add(out, "...");
}

__attribute__((noinline)) static void log_items(struct value_printer *printer,
                                                const struct value *whole)
{
    struct text *out = printer->options->out;
    bool is_list = whole->kind == VALUE_LIST, is_cut = whole->is_cut;
    struct value key, item;
    text_char(out, is_list ? '[' : '{');
    for (size_t position = 0, count = 0; value_next(whole, &position, &key, &item); count++) {
        if (++printer->items > ITEM_LIMIT ||
            (is_list && shown_size(printer, count + 1, LIST_LIMIT) == count)) {
            is_cut = true;
            break;
        }
        if (count)
            text_add(out, ", ");
        if (!is_list && key.kind == VALUE_STRING)
            text_safe_bytes(out, key.bytes.data, key.bytes.size);
        else if (!is_list)
            log_value(printer, &key);
        if (!is_list)
            text_char(out, '=');
        log_value(printer, &item);
    }
    if (is_cut)
        text_add(out, ", ...");
    text_char(out, is_list ? ']' : '}');
}

void log_value_as(struct value_printer *printer, const struct value *value, struct object *object)
{
    if (object)
        log_object(printer->options->out, object, value);
    else if (value->kind == VALUE_SCALAR)
        log_scalar(printer->options->out, value);
    else if (value->kind == VALUE_BYTES)
        log_bytes(printer, value);
    else if (value->kind == VALUE_STRING)
        log_string(printer, value);
    else
        log_items(printer, value);
}
