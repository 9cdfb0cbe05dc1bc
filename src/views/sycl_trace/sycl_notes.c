/* The `[SYCL]` lines: queues, tasks and the runtime's diagnostics. */
#include "text/escape.h"
#include "text/numbers.h"
#include "views/scalar.h"
#include "views/sycl_trace/parts.h"

struct item {
    struct value key, value;
    bool is_opaque; /* the value is its size */
};

static struct value field(const struct call *note, const char *name)
{
    const struct member *param = members_find(&note->function->params, name);
    return param ? call_value(note, param) : (struct value){0};
}

static void write_item(struct text *out, const struct item *item)
{
    const struct value *value = &item->value;
    text_add(out, "\t  ");
    text_safe_bytes(out, item->key.bytes.data, item->key.bytes.size);
    text_add(out, " : ");
    if (value->kind == VALUE_STRING)
        text_safe_bytes(out, value->bytes.data, value->bytes.size);
    else if (value->kind != VALUE_SCALAR || item->is_opaque)
        text_format(out, "Binary data, size: %lu",
                    item->is_opaque ? value->number : value->bytes.size);
    else if (value->type->kind == TYPE_BOOL)
        text_add(out, value->number ? "true" : "false");
    else if (value->type->kind == TYPE_FLOAT)
        text_format(out, "%f", value_real(value));
    else
        text_integer(out, value->type, value->number);
    text_char(out, '\n');
}

static bool is_opaque(const struct value *metadata, size_t position)
{
    const struct member *type = members_find(&metadata->type->fields, "type");
    const uint8_t *bytes = metadata->bytes.data + position + type->offset;
    const struct constant *constant =
        type_constant(type->type, value_load(type->type, bytes, type->type->size));
    return constant && strcmp(constant->name, "SYCL_OPAQUE") == 0;
}

/* As Intel's framework keeps them: a key's first value stays, and the newest key comes first. */
static void write_metadata(struct text *out, const struct call *note)
{
    struct value metadata = field(note, "metadata");
    if (!metadata.bytes.data)
        return;
    struct map seen = {0};
    ARRAY(struct item) items = {0};
    struct item item;
    for (size_t at = 0, next = 0; value_next(&metadata, &next, &item.key, &item.value); at = next) {
        void **slot = map_slot(&seen, item.key.bytes.data, item.key.bytes.size);
        item.is_opaque = is_opaque(&metadata, at);
        if (!*slot)
            ARRAY_PUSH(items, item);
        *slot = &seen;
    }
    for (size_t i = items.count; i-- > 0;)
        write_item(out, &items.items[i]);
    ARRAY_FREE(items);
    map_clear(&seen, NULL);
}

static void write_diagnostic(struct text *out, const struct call *note)
{
    struct site site = site_find(call_table(note), note->site);
    text_add(out, "[SYCL] Runtime reports: \nwhat:  ");
    text_safe_lines(out, field(note, "message").bytes);
    text_char(out, '\n');
    if (!site.line)
        return;
    text_add(out, "where: ");
    text_site(out, site);
    text_char(out, '\t');
    if (site.function)
        text_safe(out, site.function);
    text_char(out, '\n');
}

static void write_task(struct text *out, const struct call *note, const char *moment)
{
    text_format(out, "[SYCL] Task %-5s (event=%#lx,instanceID=%lu)\n", moment,
                field(note, "node").number, field(note, "instance").number);
}

void sycl_write_note(struct sycl_notes *notes, struct text *out, const struct call *note,
                     bool is_verbose)
{
    const char *name = note->function->name;
    const uint64_t key[] = {(uintptr_t)note->thread->process, field(note, "node").number};
    char *lines = map_get(&notes->metadata, key, sizeof key);
    if (strcmp(name, "queue_create") == 0) {
        text_add(out, "[SYCL] Queue create: \n");
        write_metadata(out, note);
    } else if (strcmp(name, "queue_destroy") == 0) {
        text_format(out, "[SYCL] Queue destroy: \n\tqueue_id : %lu\n",
                    field(note, "queue_id").number);
    } else if (strcmp(name, "node_create") == 0 && is_verbose) {
        struct text text = {0};
        write_metadata(&text, note);
        *map_slot(&notes->metadata, key, sizeof key) = text_take(&text);
        free(lines);
    } else if (strcmp(name, "task_begin") == 0) {
        write_task(out, note, "begin");
        if (is_verbose)
            text_format(out, "\t  queue_id : %lu\n%s", field(note, "queue_id").number,
                        lines ? lines : "");
    } else if (strcmp(name, "task_end") == 0) {
        write_task(out, note, "end");
        map_remove(&notes->metadata, key, sizeof key);
        free(lines);
    } else if (strcmp(name, "diagnostic") == 0) {
        write_diagnostic(out, note);
    }
}

void sycl_notes_free(struct sycl_notes *notes)
{
    map_clear(&notes->metadata, free);
}
