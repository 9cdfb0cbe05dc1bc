#include "views/scalar.h"

#include "text/numbers.h"

static void text_flags(struct text *text, const struct type *type, uint64_t number)
{
    uint64_t left = number;
    ARRAY_EACH(flag, type->constants) {
        if (!flag->number || (left & flag->number) != flag->number)
            continue;
        if (left != number)
            text_char(text, '|');
        text_add(text, flag->name);
        left &= ~flag->number;
    }
    if (left && left != number)
        text_char(text, '|');
    if (left)
        text_hex(text, left);
}

void text_constant(struct text *text, const struct type *type, uint64_t number)
{
    const struct constant *constant = type_constant(type, number);
    if (constant)
        text_add(text, constant->name);
    else if (number && type->kind == TYPE_FLAGS)
        text_flags(text, type, number);
    else if (number && !type->is_signed)
        text_hex(text, number);
    else
        text_integer(text, type, number);
}

double value_real(const struct value *value)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } real = {value->number};
    return value->type->size == sizeof real.narrow ? real.narrow : real.wide;
}

bool value_is_word(const struct value *value, uint64_t *word)
{
    size_t size = value->bytes.size;
    if (!size || size > sizeof *word || (size & (size - 1)))
        return false;
    static const struct type unsigned_integer = {.kind = TYPE_INTEGER};
    *word = value_load(&unsigned_integer, value->bytes.data, size);
    return true;
}
