#include "format/atp/slice.h"

#include <ctype.h>

#include "base/memory.h"

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r';
}

struct slice slice_trim(struct slice text)
{
    while (text.at < text.end && is_blank(*text.at))
        text.at++;
    while (text.at < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

struct slice slice_take_word(struct slice *rest)
{
    *rest = slice_trim(*rest);
    const char *start = rest->at;
    while (rest->at < rest->end && !is_blank(*rest->at))
        rest->at++;
    return (struct slice){start, rest->at};
}

struct slice slice_take_field(struct slice *rest, char separator)
{
    const char *found = slice_find(*rest, (char[]){separator, '\0'});
    struct slice field = {rest->at, found ? found : rest->end};
    rest->at = found ? found + 1 : rest->end;
    return slice_trim(field);
}

bool slice_unwrap(struct slice *text, const char *pair)
{
    if (slice_size(*text) < 2 || *text->at != pair[0] || text->end[-1] != pair[1])
        return false;
    *text = (struct slice){text->at + 1, text->end - 1};
    return true;
}

bool slice_number(struct slice text, uint64_t *number)
{
    *number = 0;
    if (slice_is(text, "NULL"))
        return true;
    bool is_negative = slice_starts(text, "-");
    unsigned base = slice_starts(text, "0x") || slice_starts(text, "0X") ? 16 : 10;
    text.at += base == 16 ? 2 : is_negative;
    for (const char *at = text.at; at < text.end; at++) {
        unsigned char letter = *at;
        unsigned digit = isdigit(letter) ? letter - '0' : tolower(letter) - 'a' + 10;
        if (!isxdigit(letter) || digit >= base || __builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
    *number = is_negative ? -*number : *number;
    return slice_size(text);
}

bool slice_is_name(struct slice text)
{
    enum { NAME_LIMIT = 200 };
    for (const char *at = text.at; at < text.end; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return false;
    return slice_size(text) && slice_size(text) < NAME_LIMIT && !isdigit((unsigned char)*text.at);
}

char *slice_decode(struct slice text)
{
    char *copy = memory_zeroed(slice_size(text) + 1, 1);
    for (char *out = copy; text.at < text.end; out++) {
        if (slice_starts(text, "&nbsp;") || slice_starts(text, "&comma;")) {
            *out = text.at[1] == 'n' ? ' ' : ',';
            slice_take_field(&text, ';');
        } else {
            *out = *text.at++;
        }
    }
    return copy;
}
