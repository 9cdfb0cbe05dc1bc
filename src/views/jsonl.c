/* One JSON object for each call and note, in order of entry. */
#include "text/escape.h"
#include "text/numbers.h"
#include "text/phrase.h"
#include "views/json_values.h"
#include "views/view.h"
#include "views/whereabouts.h"

struct jsonl {
    struct view view;
    struct number_map openings, owners, keys; /* phrases, by function, process and parameter */
};

static void *make_opening(void *context, const void *key)
{
    (void)context;
    const struct function *function = key;
    struct text text = {0};
    text_format(&text, "{\"type\": \"%s\", \"api\": \"%s\", \"name\": ",
                function->is_note ? "note" : "call", function->schema->api);
    text_json(&text, function->name);
    return phrase_take(&text);
}

static void *make_owner(void *context, const void *key)
{
    (void)context;
    const struct process *process = key;
    const struct launch_page *launch = &process->launch->page;
    struct text text = {0};
    if (launch->rank >= 0)
        text_format(&text, ", \"rank\": %d", launch->rank);
    if (process_has_whereabouts(process)) {
        text_add(&text, ", \"host\": ");
        text_json(&text, launch->host);
    }
    text_format(&text, ", \"pid\": %d", process->control.pid);
    return phrase_take(&text);
}

static void json_owner(struct jsonl *jsonl, const struct process *process)
{
    text_phrase(jsonl->view.options.out, memo_get(&jsonl->owners, process, make_owner, NULL));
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
    struct jsonl *jsonl = (struct jsonl *)observer;
    struct text *out = jsonl->view.options.out;
    const struct call *call = action->call;
    const struct function *function = call->function;
    if (call->is_left_out)
        return;
    text_phrase(out, memo_get(&jsonl->openings, function, make_opening, NULL));
    json_owner(jsonl, call->thread->process);
    json_number(out, ", \"tid\": ", call->thread->tid);
    json_times(out, call);
    json_number(out, ", \"depth\": ", call->depth);
    if (call->parent)
        json_number(out, ", \"parent\": ", (int64_t)call->parent->sequence);
    text_add(out, ", \"args\": ");
    if (!json_arguments(out, &jsonl->keys, call))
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
        if (!folded_is_shown(folded, model))
            continue;
        text_format(out, "{\"type\": \"folded\", \"api\": \"%s\", \"name\": ", schema->api);
        text_json(out, folded->function->name);
        json_owner((struct jsonl *)observer, model->process);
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

static void jsonl_free(struct view *view)
{
    struct jsonl *jsonl = (struct jsonl *)view;
    number_map_clear(&jsonl->openings, free);
    number_map_clear(&jsonl->owners, free);
    number_map_clear(&jsonl->keys, free);
    free(jsonl);
}

struct view *jsonl_view_new(const struct view_options *options)
{
    struct jsonl *jsonl = NEW(struct jsonl);
    jsonl->view = (struct view){
        .observer = {.depth = MODEL_CALLS, .before = write_record, .process_end = write_folded},
        .options = *options,
        .free = jsonl_free};
    return &jsonl->view;
}
