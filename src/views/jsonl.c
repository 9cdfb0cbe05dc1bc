/* One JSON object for each call and note, in order of entry. */
#include "text/escape.h"
#include "text/numbers.h"
#include "views/json_values.h"
#include "views/view.h"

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
    text_add(out, ", \"args\": ");
    if (!json_arguments(out, call))
        text_add(out, ", \"truncated\": true");
    if (!function->is_note)
        json_outcome(out, call);
    json_site(out, call);
    text_char(out, '}');
    text_end_line(out);
}

static void write_folded(struct observer *observer, struct process_model *model)
{
    struct text *out = ((struct view *)observer)->options.out;
    ARRAY_EACH(folded, model->process->folded) {
        const struct schema *schema = folded->function->schema;
        if (space_of(model, schema)->is_hidden)
            continue;
        text_format(out, "{\"type\": \"folded\", \"api\": \"%s\", \"name\": ", schema->api);
        text_json(out, folded->function->name);
        json_number(out, ", \"pid\": ", model->process->control.pid);
        text_add(out, ", \"result\": ");
        if (schema->status)
            json_constant(out, schema->status,
                          value_load(schema->status, (const uint8_t *)&folded->status,
                                     sizeof folded->status));
        else
            text_add(out, "null");
        text_format(out, ", \"count\": %lu}", folded->count);
        text_end_line(out);
    }
}

struct view *jsonl_view_new(const struct view_options *options)
{
    struct view *view = NEW(struct view);
    *view = (struct view){
        .observer = {.depth = MODEL_CALLS, .before = write_record, .process_end = write_folded},
        .options = *options,
        .free = (void (*)(struct view *))free};
    return view;
}
