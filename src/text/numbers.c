/* Logs and exports are mostly numbers, and printf would take most of their time. */
#include "text/numbers.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum { WORD = sizeof(uint64_t), TEN_TO_THE_WORD = 100000000 };

static const char hex_digits[] = "0123456789abcdef";

/* The eight digits of a number below 10^8, a byte each, with the first in the lowest. Each step
 * halves all parts of the word at once, and divides by multiplying. */
static inline uint64_t decimal_word(uint32_t number)
{
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

/* The same in base 16. */
static inline uint64_t hex_word(uint32_t number)
{
    uint64_t word = (number | (uint64_t)number << 16) & 0x0000ffff0000ffff;
    word = (word | word << 8) & 0x00ff00ff00ff00ff;
    word = __builtin_bswap64((word | word << 4) & EACH_BYTE(15));
    uint64_t letters = (word + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
    return word + letters * ('a' - '0' - 10);
}

/* Leaves out the zeros in front, but for `least` digits, from 1 to 8. */
static inline void add_digits(struct text *text, uint64_t digits, size_t least)
{
    unsigned zeros = __builtin_ctzll(digits | UINT64_C(1) << 8 * (WORD - least)) / 8;
    uint64_t characters = (digits + EACH_BYTE('0')) >> 8 * zeros;
    char *at = text_room(text, WORD);
    text->size += WORD - zeros;
    memcpy(at, &characters, WORD);
}

__attribute__((noinline)) static void add_long_number(struct text *text, uint64_t number,
                                                      size_t digits)
{
    text_padded(text, number / TEN_TO_THE_WORD, digits > WORD ? digits - WORD : 1);
    add_digits(text, decimal_word(number % TEN_TO_THE_WORD), WORD);
}

void text_padded(struct text *text, uint64_t number, size_t digits)
{
    if (number >= TEN_TO_THE_WORD || digits > WORD)
        add_long_number(text, number, digits);
    else
        add_digits(text, decimal_word(number), digits);
}

void text_fixed(struct text *text, uint64_t number, unsigned decimals)
{
    bool is_long = number >= TEN_TO_THE_WORD;
    if (is_long)
        text_unsigned(text, number / TEN_TO_THE_WORD);
    uint64_t digits = decimal_word(number % TEN_TO_THE_WORD);
    add_digits(text, digits, is_long ? WORD : decimals + 1);
    /* The decimals are written again, a byte further on. */
    uint64_t rest = (digits + EACH_BYTE('0')) >> 8 * (WORD - decimals) << 8 | '.';
    memcpy(text_room(text, WORD) - decimals, &rest, WORD);
    text->size++;
}

void text_hex(struct text *text, uint64_t number)
{
    text_add(text, "0x");
    if (number >> 32)
        add_digits(text, hex_word(number >> 32), 1);
    add_digits(text, hex_word(number), number >> 32 ? WORD : 1);
}

void text_hex_bytes(struct text *text, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text_bytes(text, (char[]){hex_digits[bytes[i] >> 4], hex_digits[bytes[i] & 15]}, 2);
}

void text_count(struct text *text, uint64_t number)
{
    if (number >= 1000) {
        text_count(text, number / 1000);
        text_char(text, ',');
    }
    text_padded(text, number % 1000, number >= 1000 ? 3 : 1);
}

/* One decimal below 100, unless it is a zero that `drop_zero` drops. */
static void text_scaled(struct text *text, uint64_t amount, uint64_t unit, bool drop_zero)
{
    uint64_t tenths = (uint64_t)((double)amount / (double)unit * 10 + 0.5);
    bool has_decimal = tenths < 1000 && (tenths % 10 || !drop_zero || amount % unit);
    text_unsigned(text, has_decimal ? tenths / 10 : (tenths + 5) / 10);
    if (has_decimal)
        text_bytes(text, (char[]){'.', (char)('0' + tenths % 10)}, 2);
}

void text_size(struct text *text, uint64_t bytes)
{
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    if (bytes < 1024) {
        text_unsigned(text, bytes);
        text_add(text, bytes == 1 ? " byte" : " bytes");
        return;
    }
    unsigned power = (63 - __builtin_clzll(bytes)) / 10;
    text_scaled(text, bytes, UINT64_C(1) << 10 * power, true);
    text_add(text, units[power - 1]);
}

void text_duration(struct text *text, uint64_t nanoseconds, const char *gap)
{
    uint64_t unit = nanoseconds < 1000        ? 1
                    : nanoseconds < 999500    ? 1000
                    : nanoseconds < 999500000 ? 1000000
                                              : 1000000000;
    if (unit == 1)
        text_unsigned(text, nanoseconds);
    else
        text_scaled(text, nanoseconds, unit, false);
    if (*gap)
        text_add(text, gap);
    if (unit < 1000000000)
        text_char(text, unit == 1 ? 'n' : unit == 1000 ? 'u' : 'm');
    text_char(text, 's');
}

void text_percent(struct text *text, uint64_t part, uint64_t whole)
{
    double percent = whole ? 100 * (double)part / (double)whole : 0;
    text_format(text, "%.*f%%", percent > 0 && percent < 0.95, percent);
}
