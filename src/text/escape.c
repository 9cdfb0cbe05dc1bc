#include "text/escape.h"

#include <stddef.h>
#include <wchar.h>
#include <wctype.h>

#include "text/numbers.h"

/* The length of the character at `at`, or 0 if it is no UTF-8. */
static size_t decode(const char *at, size_t size, wchar_t *character)
{
    enum { LAST_CODE_POINT = 0x10ffff };
    size_t length = mbrtowc(character, at, size, &(mbstate_t){0});
    return length > size || *character > LAST_CODE_POINT ? 0 : length;
}

/* The marks that reorder a line are printable by the locale's tables. */
static bool is_harmless(wchar_t character)
{
    return iswprint(character) && !(character >= 0x202a && character <= 0x202e) &&
           !(character >= 0x2066 && character <= 0x2069);
}

static void add_c_escape(struct text *text, uint8_t byte)
{
    static const char plain[] = "\n\r\t\"\\", letters[] = "nrt\"\\";
    const char *found = byte ? strchr(plain, byte) : NULL;
    text_bytes(text, (char[]){'\\', found ? letters[found - plain] : 'x'}, 2);
    if (!found)
        text_hex_bytes(text, &byte, 1);
}

static void add_json_escape(struct text *text, uint8_t byte)
{
    if (byte >= 0x80) {
        text_add(text, "\\ufffd");
    } else if (byte && strchr("\n\r\t\"\\", byte)) {
        add_c_escape(text, byte);
    } else {
        text_add(text, "\\u00");
        text_hex_bytes(text, &byte, 1);
    }
}

enum style { FOR_TERMINAL, FOR_C, FOR_JSON };

/* Sixteen bytes, which the compiler compares at once. */
typedef signed char block __attribute__((vector_size(TEXT_BLOCK)));

static inline bool is_plain(char byte, enum style style)
{
    return byte >= ' ' && byte <= '~' && (style == FOR_TERMINAL || (byte != '"' && byte != '\\'));
}

/* How many bytes of the block at `at`, from the first on, need no escape. */
static inline size_t plain_length(const char *at, enum style style)
{
    block bytes;
    memcpy(&bytes, at, sizeof bytes);
    block odd = (bytes < ' ') | (bytes > '~');
    if (style != FOR_TERMINAL)
        odd |= (bytes == '"') | (bytes == '\\');
    uint64_t halves[2];
    memcpy(halves, &odd, sizeof halves);
    if (halves[0])
        return __builtin_ctzll(halves[0]) / 8;
    return halves[1] ? sizeof *halves + __builtin_ctzll(halves[1]) / 8 : sizeof bytes;
}

/* Copies what needs no escape, and gives the rest. */
static inline const char *add_plain(struct text *text, const char *at, const char *end,
                                    enum style style)
{
    char *start = text_room(text, end - at), *to = start;
    for (; end - at >= (ptrdiff_t)sizeof(block) && plain_length(at, style) == sizeof(block);
         at += sizeof(block))
        to = mempcpy(to, at, sizeof(block));
    while (at < end && is_plain(*at, style))
        *to++ = *at++;
    text->size += to - start;
    return at;
}

__attribute__((always_inline)) static inline void add_escaped(struct text *text, const char *at,
                                                              size_t size, enum style style)
{
    for (const char *end = at + size; at < end;) {
        at = add_plain(text, at, end, style);
        if (at == end)
            break;
        wchar_t character = 0;
        size_t length = *at & 0x80 ? decode(at, end - at, &character) : 0;
        if (length && (is_harmless(character) || (style == FOR_JSON && character > 0xffff)))
            text_bytes(text, at, length);
        else if (length && style == FOR_JSON)
            text_format(text, "\\u%04x", (unsigned)character);
        else
            (style == FOR_JSON ? add_json_escape : add_c_escape)(text, *at), length = 1;
        at += length;
    }
}

void text_safe_bytes(struct text *text, const void *bytes, size_t size)
{
    add_escaped(text, bytes, size, FOR_TERMINAL);
}

void text_safe(struct text *text, const char *string)
{
    text_safe_bytes(text, string, strlen(string));
}

void text_safe_cut(struct text *text, const char *string, size_t limit)
{
    size_t length = strnlen(string, limit);
    while (length && (string[length] & 0xc0) == 0x80)
        length--;
    text_safe_bytes(text, string, length);
    if (string[length])
        text_add(text, "...");
}

void text_quoted(struct text *text, const void *bytes, size_t size)
{
    text_char(text, '"');
    add_escaped(text, bytes, size, FOR_C);
    text_char(text, '"');
}

void text_json_bytes(struct text *text, const void *bytes, size_t size)
{
    text_char(text, '"');
    add_escaped(text, bytes, size, FOR_JSON);
    text_char(text, '"');
}

__attribute__((noinline)) static void add_json_rest(struct text *text, const char *string)
{
    add_escaped(text, string, strlen(string), FOR_JSON);
}

void text_json_inside(struct text *text, const char *padded)
{
    for (size_t length = sizeof(block); length == sizeof(block); padded += length) {
        length = plain_length(padded, FOR_JSON);
        memcpy(text_room(text, sizeof(block)), padded, sizeof(block));
        text->size += length;
    }
    if (*padded)
        add_json_rest(text, padded);
}

void text_json(struct text *text, const char *string)
{
    if (string)
        text_json_bytes(text, string, strlen(string));
    else
        text_add(text, "null");
}

void text_csv(struct text *text, const char *string)
{
    bool is_formula = *string && strchr("=+-@", *string);
    bool needs_quotes = is_formula || strpbrk(string, ",\"");
    text_add(text, is_formula ? "\"'" : needs_quotes ? "\"" : "");
    for (const char *quote; (quote = strchr(string, '"')); string = quote + 1) {
        text_safe_bytes(text, string, quote - string);
        text_add(text, "\"\"");
    }
    text_safe(text, string);
    text_add(text, needs_quotes ? "\"" : "");
}

size_t text_columns(const char *string)
{
    size_t columns = 0;
    for (size_t size = strlen(string), length; size; size -= length, string += length) {
        wchar_t character = 0;
        length = decode(string, size, &character);
        columns += length && wcwidth(character) >= 0 ? (size_t)wcwidth(character) : 1;
        length += !length;
    }
    return columns;
}
