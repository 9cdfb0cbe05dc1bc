/* Reads DWARF's encodings of numbers from a range of bytes. Past the end it yields zeros. */
#ifndef RECORDER_UNWIND_CURSOR_H
#define RECORDER_UNWIND_CURSOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *at, *end;
};

/* Splits off the next `size` bytes, or as many as there are. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    const uint8_t *start = cursor->at;
    cursor->at = size < (uint64_t)(cursor->end - start) ? start + size : cursor->end;
    return (struct cursor){start, cursor->at};
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t cursor_fixed(struct cursor *cursor, size_t size)
{
    struct cursor bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    memcpy(&value, bytes.at, bytes.end - bytes.at);
    return value;
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint64_t byte;
    do {
        byte = cursor_fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    if (is_signed && byte & 0x40 && shift < 64)
        value |= UINT64_MAX << shift;
    return value;
}

static inline uint64_t cursor_unsigned(struct cursor *cursor)
{
    return cursor_leb128(cursor, false);
}

static inline int64_t cursor_signed(struct cursor *cursor)
{
    return (int64_t)cursor_leb128(cursor, true);
}

/* Bytes that follow their own count. */
static inline struct cursor cursor_block(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_unsigned(cursor));
}

#endif
