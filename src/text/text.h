/* Text on its way to a file, or being built in memory. Whatever came from the traced program goes
 * through one of the escaping functions, so that it stays text wherever it lands. */
#ifndef TEXT_TEXT_H
#define TEXT_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

/* All zero is an empty text in memory. */
struct text {
    char *data;
    size_t size, capacity;
    bool has_file, has_colour;
    int file;
    int write_errno; /* of the first write that failed */
};

enum colour { PLAIN, BOLD, DIM, RED, YELLOW, GREEN, BLUE, CYAN };

/* Borrows the descriptor. It has colour if it is a terminal and NO_COLOR is not set. */
struct text text_to_file(int file);
void text_flush(struct text *text);
void text_free(struct text *text);
/* Ends a text in memory. The caller frees the string. */
char *text_take(struct text *text);
void text_grow(struct text *text, size_t more);

/* Where the next bytes go, with room for so many. The writer then adds to `size`. */
static inline char *text_room(struct text *text, size_t size)
{
    if (__builtin_expect(size >= text->capacity - text->size, 0))
        text_grow(text, size);
    return text->data + text->size;
}

static inline void text_bytes(struct text *text, const void *bytes, size_t size)
{
    char *at = text_room(text, size);
    text->size += size;
    memcpy(at, bytes, size);
}

static inline void text_add(struct text *text, const char *string)
{
    text_bytes(text, string, strlen(string));
}

static inline void text_char(struct text *text, char character)
{
    text_bytes(text, &character, 1);
}

/* A file is written only here, in whole lines, so that they do not mix with the program's. */
static inline void text_end_line(struct text *text)
{
    enum { FLUSH_SIZE = 60 << 10 };
    text_char(text, '\n');
    if (text->size >= FLUSH_SIZE && text->has_file)
        text_flush(text);
}

void text_format(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_spaces(struct text *text, size_t count);
void text_switch_colour(struct text *text, enum colour colour);

static inline void text_colour(struct text *text, enum colour colour)
{
    if (text->has_colour)
        text_switch_colour(text, colour);
}

#endif
