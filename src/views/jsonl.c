/* One JSON object for each call and note, in order of entry. */
#include <math.h>

#include "text/escape.h"
#include "text/numbers.h"
#include "views/scalar.h"
#include "views/view.h"

static void json_hex(struct text *out, uint64_t number)
{
    text_char(out, '"');
    text_hex(out, number);
    text_char(out, '"');
}

static void json_constant(struct text *out, const struct type *type, uint64_t number)
{
    text_char(out, '"');
    text_constant(out, type, number);
    text_char(out, '"');
}

static void json_scalar(struct text *out, const struct value *value)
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

static void json_items(struct text *out, const struct value *whole, size_t *items)
{
    bool is_list = whole->kind == VALUE_LIST;
    struct value key, item;
    text_char(out, is_list ? '[' : '{');
    for (size_t position = 0, count = 0;
         value_next(whole, &position, &key, &item) && ++*items <= ITEM_LIMIT; count++) {
        text_add(out, count ? ", " : "");
        if (!is_list && key.kind == VALUE_SCALAR)
            json_constant(out, key.type, key.number);
        else if (!is_list)
            text_json_bytes(out, key.bytes.data, key.bytes.size);
        text_add(out, is_list ? "" : ": ");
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

static void json_arguments(struct text *out, const struct call *call)
{
    size_t items = 0;
    bool is_cut = false;
    text_add(out, ", \"args\": {");
    ARRAY_EACH(param, call->function->params) {
        struct value value = call_value(call, param);
        text_add(out, param->index ? ", \"" : "\"");
        text_add(out, param->name);
        text_add(out, "\": ");
        json_value(out, &value, &items);
        is_cut |= value.is_cut;
    }
    text_add(out, is_cut || items > ITEM_LIMIT ? "}, \"truncated\": true" : "}");
}

static void json_outcome(struct text *out, const struct call *call)
{
    const struct function *function = call->function;
    text_add(out, ", \"result\": ");
    if (call->has_returned && function->result.type->size) {
        struct value result = call_value(call, &function->result);
        json_scalar(out, &result);
    } else {
        text_add(out, "null");
    }
    if (call->status && function->status != &function->result) {
        text_add(out, ", \"status\": ");
        json_constant(out, function->schema->status, call_status(call));
    }
}

static void json_site(struct text *out, const struct call *call)
{
    struct table *table = call_table(call);
    struct table_site site;
    if (!call->site || !table_read(table, call->site, TABLE_SITE, &site, sizeof site))
        return;
    text_add(out, ", \"location\": {\"file\": ");
    text_json(out, table_text(table, site.file, TABLE_BYTES, 0));
    text_add(out, ", \"line\": ");
    text_unsigned(out, site.line);
    text_add(out, ", \"column\": ");
    text_unsigned(out, site.column);
    text_add(out, ", \"function\": ");
    text_json(out, table_text(table, site.function, TABLE_BYTES, 0));
    text_char(out, '}');
}

static inline void json_number(struct text *out, const char *key, int64_t number)
{
    text_add(out, key);
    text_signed(out, number);
}

static void json_times(struct text *out, const struct call *call)
{
    if (call->function->is_note) {
        json_number(out, ", \"time_ns\": ", call->begin);
        return;
    }
    json_number(out, ", \"begin_ns\": ", call->begin);
    if (call->has_returned)
        json_number(out, ", \"end_ns\": ", call->end);
    else
        text_add(out, ", \"end_ns\": null");
    json_number(out, ", \"sequence\": ", (int64_t)call->sequence);
}

static void write_record(struct observer *observer, const struct action *action)
{
    struct text *out = ((struct view *)observer)->options.out;
    const struct call *call = action->call;
    const struct function *function = call->function;
    text_add(out, function->is_note ? "{\"type\": \"note\", \"api\": \""
                                    : "{\"type\": \"call\", \"api\": \"");
    text_add(out, function->schema->api);
    text_add(out, "\", \"name\": ");
    text_json(out, function->name);
    json_number(out, ", \"pid\": ", call->thread->process->control.pid);
    json_number(out, ", \"tid\": ", call->thread->tid);
    json_times(out, call);
    json_number(out, ", \"depth\": ", call->depth);
    if (call->parent)
        json_number(out, ", \"parent\": ", (int64_t)call->parent->sequence);
    json_arguments(out, call);
    if (!function->is_note)
        json_outcome(out, call);
    json_site(out, call);
    text_char(out, '}');
    text_end_line(out);
}

struct view *jsonl_view_new(const struct view_options *options)
{
    struct view *view = NEW(struct view);
    *view = (struct view){.observer = {.depth = MODEL_CALLS, .before = write_record},
                          .options = *options,
                          .free = (void (*)(struct view *))free};
    return view;
}
