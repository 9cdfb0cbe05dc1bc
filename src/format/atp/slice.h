/* A piece of an .atp file's text. It owns nothing, and has no NUL after it. */
#ifndef FORMAT_ATP_SLICE_H
#define FORMAT_ATP_SLICE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct slice {
    const char *at, *end;
};

/* The arguments of "%.*s", for a message. */
#define SLICE_SHOWN(slice) (int)(slice_size(slice) < 80 ? slice_size(slice) : 80), (slice).at

static inline size_t slice_size(struct slice text)
{
    return text.end - text.at;
}

static inline struct slice slice_of(const char *string)
{
    return (struct slice){string, string + strlen(string)};
}

static inline bool slice_starts(struct slice text, const char *start)
{
    return slice_size(text) >= strlen(start) && memcmp(text.at, start, strlen(start)) == 0;
}

static inline bool slice_ends(struct slice text, const char *end)
{
    return slice_size(text) >= strlen(end) && memcmp(text.end - strlen(end), end, strlen(end)) == 0;
}

static inline bool slice_is(struct slice text, const char *string)
{
    return slice_size(text) == strlen(string) && slice_starts(text, string);
}

/* NULL if it is not there. */
static inline const char *slice_find(struct slice text, const char *string)
{
    return slice_size(text) ? memmem(text.at, slice_size(text), string, strlen(string)) : NULL;
}

struct slice slice_trim(struct slice text);
/* Each takes from the start of `rest`: up to a blank, or up to and with the separator. */
struct slice slice_take_word(struct slice *rest);
struct slice slice_take_field(struct slice *rest, char separator);
/* Takes off a pair such as "[]", if the text is between them. */
bool slice_unwrap(struct slice *text, const char *pair);
/* Decimal, 0x, negative, or NULL. */
bool slice_number(struct slice text, uint64_t *number);
/* Whether it could be a name in C. */
bool slice_is_name(struct slice text);
/* A copy, with the characters that `&nbsp;` and `&comma;` stand for. The caller frees it. */
char *slice_decode(struct slice text);

#endif
