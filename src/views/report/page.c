#include "views/report/page.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/embed.h"
#include "base/memory.h"

/* In the order in which the page needs them. */
#define SCRIPTS(X) \
    X(common)      \
    X(data)        \
    X(overview)    \
    X(source)      \
    X(findings) X(tables) X(memory) X(rows) X(painter) X(chosen) X(timeline) X(search) X(main)

#define EMBED_SCRIPT(name) EMBED_TEXT(page_##name, "src/views/report/page/" #name ".js");
#define SCRIPT_TEXT(name) page_##name,

EMBED_TEXT(page_markup, "src/views/report/page/page.html");
EMBED_TEXT(page_style, "src/views/report/page/page.css");
SCRIPTS(EMBED_SCRIPT)

static void add_base64(struct text *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < size ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            text_char(out, at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

/* Nothing of the traced program's is ever parsed as markup: it is all in here. */
static void add_data(struct text *out, const struct text *json)
{
    uLongf size = compressBound(json->size);
    uint8_t *packed = memory_zeroed(1, size);
    if (compress(packed, &size, (const Bytef *)json->data, json->size) != Z_OK)
        memory_exhausted();
    text_add(out, "<script id=\"data\" type=\"application/octet-stream\">");
    add_base64(out, packed, size);
    text_add(out, "</script>\n");
    free(packed);
}

/* Copies the markup up to the tag, and gives the rest. */
static const char *copy_until(struct text *out, const char *markup, const char *tag)
{
    const char *rest = strstr(markup, tag);
    text_bytes(out, markup, rest - markup);
    return rest;
}

void page_write(struct text *out, const struct text *json)
{
    const char *const scripts[] = {SCRIPTS(SCRIPT_TEXT)};
    const char *markup = copy_until(out, page_markup, "</head>");
    text_format(out, "<style>\n%s</style>\n", page_style);
    markup = copy_until(out, markup, "</body>");
    add_data(out, json);
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        text_format(out, "<script>\n%s</script>\n", scripts[i]);
    text_add(out, markup);
}
