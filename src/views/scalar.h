/* What the log and the JSON export show in the same way: named numbers, and blobs. */
#ifndef VIEWS_SCALAR_H
#define VIEWS_SCALAR_H

#include "format/value.h"
#include "text/numbers.h"

/* A value in a damaged recording can unfold without end, so a call shows at most this many. */
enum { ITEM_LIMIT = 1 << 18 };

/* An enum's name, or flags with `|` between them; a number for what has no name. */
void text_constant(struct text *text, const struct type *type, uint64_t number);
double value_real(const struct value *value);
/* Bytes that fill an integer of 1, 2, 4 or 8 bytes are shown as that integer. */
bool value_is_word(const struct value *value, uint64_t *word);

static inline void text_integer(struct text *text, const struct type *type, uint64_t number)
{
    if (type->is_signed)
        text_signed(text, (int64_t)number);
    else
        text_unsigned(text, number);
}

#endif
