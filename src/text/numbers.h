/* Numbers, sizes and times as text. */
#ifndef TEXT_NUMBERS_H
#define TEXT_NUMBERS_H

#include "text/text.h"

/* The part of text_unsigned that is not inline. */
void text_digits(struct text *text, uint64_t number);
/* "0.042" for 42 */
void text_thousandths(struct text *text, uint64_t number);
/* "0.000042" */
void text_millionths(struct text *text, uint64_t number);
/* "0x2a" */
void text_hex(struct text *text, uint64_t number);
/* Two digits for each byte. */
void text_hex_bytes(struct text *text, const uint8_t *bytes, size_t size);
/* "1,048,576" */
void text_count(struct text *text, uint64_t number);
/* "4 KiB", "1.5 MiB" */
void text_size(struct text *text, uint64_t bytes);
/* The part of text_duration that is not inline. */
void text_long_duration(struct text *text, uint64_t nanoseconds, const char *gap);
/* "82%", "0.4%" */
void text_percent(struct text *text, uint64_t part, uint64_t whole);

static inline void text_unsigned(struct text *text, uint64_t number)
{
    if (number < 10)
        text_char(text, (char)('0' + number));
    else
        text_digits(text, number);
}

static inline void text_signed(struct text *text, int64_t number)
{
    if (number < 0)
        text_char(text, '-');
    text_unsigned(text, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

/* "90ns", "2.1us"; `gap` goes before the unit. */
static inline void text_duration(struct text *text, uint64_t nanoseconds, const char *gap)
{
    if (nanoseconds >= 1000) {
        text_long_duration(text, nanoseconds, gap);
        return;
    }
    text_digits(text, nanoseconds);
    text_add(text, gap);
    text_add(text, "ns");
}

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
