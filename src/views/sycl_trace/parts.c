#include "views/sycl_trace/parts.h"

#include "text/escape.h"

static const char *string_or_null(struct table *table, uint32_t number)
{
    const char *string = table_text(table, number, TABLE_BYTES, 0);
    return string && *string ? string : NULL;
}

struct site site_find(struct table *table, uint32_t number)
{
    struct table_site site;
    if (!table_read(table, number, TABLE_SITE, &site, sizeof site))
        return (struct site){0};
    return (struct site){string_or_null(table, site.function), string_or_null(table, site.file),
                         site.line};
}

void text_site(struct text *out, struct site site)
{
    text_safe(out, site.file ? site.file : site.line ? "<unknown-file>" : UNKNOWN_PLACE);
    text_format(out, ":%u", site.line);
}

struct noted_sites {
    uint32_t of_task, of_fact;
};

uint32_t site_memory_see(struct site_memory *memory, const struct call *call)
{
    const uint64_t key[] = {(uintptr_t)call->thread->process, call->thread->number};
    struct noted_sites **slot = (struct noted_sites **)map_slot(&memory->threads, key, sizeof key);
    struct noted_sites *noted = *slot ? *slot : (*slot = NEW(struct noted_sites));
    const struct function *function = call->function;
    uint32_t site = call->site ? call->site : noted->of_fact ? noted->of_fact : noted->of_task;
    if (function_does(function, VERB_BEGINS) || function_does(function, VERB_ENDS))
        noted->of_task = call->site;
    noted->of_fact = function->is_note && function->schema->is_driven ? site : 0;
    for (const struct call *outer = call->parent; !site && outer; outer = outer->parent)
        site = outer->site;
    return site;
}

void site_memory_free(struct site_memory *memory)
{
    map_clear(&memory->threads, free);
}

void text_safe_lines(struct text *out, struct span bytes)
{
    for (size_t start = 0, end = 0; start < bytes.size; start = ++end) {
        while (end < bytes.size && bytes.data[end] != '\n' && bytes.data[end] != '\t')
            end++;
        text_safe_bytes(out, bytes.data + start, end - start);
        if (end < bytes.size)
            text_char(out, (char)bytes.data[end]);
    }
}
