#include "views/json_values.h"

#include <math.h>

#include "text/escape.h"
#include "text/numbers.h"
#include "text/phrase.h"
#include "views/scalar.h"

static void json_hex(struct text *out, uint64_t number)
{
    text_char(out, '"');
    text_hex(out, number);
    text_char(out, '"');
}

void json_constant(struct text *out, const struct type *type, uint64_t number)
{
    text_char(out, '"');
    text_constant(out, type, number);
    text_char(out, '"');
}

void json_scalar(struct text *out, const struct value *value)
{
    enum type_kind kind = value->type->kind;
    if (kind == TYPE_ENUM || kind == TYPE_FLAGS || kind == TYPE_PROPERTIES)
        json_constant(out, value->type, value->number);
    else if (kind == TYPE_BOOL)
        text_add(out, value->number ? "true" : "false");
    else if (kind == TYPE_FLOAT)
        text_format(out, isfinite(value_real(value)) ? "%.17g" : "\"%g\"", value_real(value));
    else if (kind != TYPE_HANDLE && kind != TYPE_POINTER)
        text_integer(out, value->type, value->number);
    else if (value->number)
        json_hex(out, value->number);
    else
        text_add(out, "null");
}

static void json_bytes(struct text *out, const struct value *value)
{
    uint64_t word;
    if (value_is_word(value, &word)) {
        json_hex(out, word);
        return;
    }
    text_char(out, '"');
    text_hex_bytes(out, value->bytes.data, value->bytes.size);
    text_char(out, '"');
}

static void json_value(struct text *out, const struct value *value, size_t *items);

__attribute__((noinline)) static void json_items(struct text *out, const struct value *whole,
                                                 size_t *items)
{
    bool is_list = whole->kind == VALUE_LIST;
    struct value key, item;
    text_char(out, is_list ? '[' : '{');
    for (size_t position = 0, count = 0;
         value_next(whole, &position, &key, &item) && ++*items <= ITEM_LIMIT; count++) {
        if (count)
            text_add(out, ", ");
        if (!is_list && key.kind == VALUE_SCALAR)
            json_constant(out, key.type, key.number);
        else if (!is_list)
            text_json_bytes(out, key.bytes.data, key.bytes.size);
        if (!is_list)
            text_add(out, ": ");
        json_value(out, &item, items);
    }
    text_char(out, is_list ? ']' : '}');
}

static void json_value(struct text *out, const struct value *value, size_t *items)
{
    if (value->kind == VALUE_SCALAR)
        json_scalar(out, value);
    else if (value->kind == VALUE_BYTES)
        json_bytes(out, value);
    else if (value->kind == VALUE_STRING)
        text_json_bytes(out, value->bytes.data, value->bytes.size);
    else
        json_items(out, value, items);
}

/* With what goes before it. */
static void *make_key(void *context, const void *key)
{
    (void)context;
    const struct member *param = key;
    struct text text = {0};
    text_format(&text, "%s\"%s\": ", param->index ? ", " : "", param->name);
    return phrase_take(&text);
}

bool json_arguments(struct text *out, struct number_map *keys, const struct call *call)
{
    size_t items = 0;
    bool is_cut = false;
    text_char(out, '{');
    ARRAY_EACH(param, call->function->params) {
        struct value value;
        call_load(call, param, &value);
        text_phrase(out, memo_get(keys, param, make_key, NULL));
        json_value(out, &value, &items);
        is_cut |= value.is_cut;
    }
    text_char(out, '}');
    return !is_cut && items <= ITEM_LIMIT;
}
