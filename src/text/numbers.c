/* Logs and exports are mostly numbers, and printf would take most of their time. */
#include "text/numbers.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum { WORD = sizeof(uint64_t), GROUP = 4, NUMBER_ROOM = 32 };

// clang-format off
#define TEN(s) s "0" s "1" s "2" s "3" s "4" s "5" s "6" s "7" s "8" s "9"
#define HUNDRED(s) TEN(s "0") TEN(s "1") TEN(s "2") TEN(s "3") TEN(s "4") \
                   TEN(s "5") TEN(s "6") TEN(s "7") TEN(s "8") TEN(s "9")
/* ".000.001" and so on to ".999", and one group more, so that any can be read from its middle. */
static const char groups[] = HUNDRED(".0") HUNDRED(".1") HUNDRED(".2") HUNDRED(".3") HUNDRED(".4")
                             HUNDRED(".5") HUNDRED(".6") HUNDRED(".7") HUNDRED(".8") HUNDRED(".9")
                             ".000";
// clang-format on
static const char hex_digits[] = "0123456789abcdef";

/* A group, but for its first `skipped` characters. These give the end of what they have put, and
 * may write past it. */
static inline char *put_group(char *at, uint64_t number, size_t skipped)
{
    memcpy(at, groups + GROUP * number + skipped, GROUP);
    return at + GROUP - skipped;
}

static inline char *put_small(char *at, uint64_t number)
{
    return put_group(at, number, 1 + (number < 100) + (number < 10));
}

static char *put_large(char *at, uint64_t number)
{
    uint64_t thousands = number / 1000, millions = number / 1000000;
    if (!millions)
        return put_group(put_small(at, thousands), number % 1000, 1);
    at = millions < 1000 ? put_small(at, millions) : put_large(at, millions);
    return put_group(put_group(at, thousands - 1000 * millions, 1), number % 1000, 1);
}

static inline char *put_number(char *at, uint64_t number)
{
    return number < 1000 ? put_small(at, number) : put_large(at, number);
}

void text_digits(struct text *text, uint64_t number)
{
    char *end = put_number(text_room(text, NUMBER_ROOM), number);
    text->size = end - text->data;
}

void text_thousandths(struct text *text, uint64_t number)
{
    char *end =
        put_group(put_number(text_room(text, NUMBER_ROOM), number / 1000), number % 1000, 0);
    text->size = end - text->data;
}

void text_millionths(struct text *text, uint64_t number)
{
    char *at = put_number(text_room(text, NUMBER_ROOM), number / 1000000);
    at = put_group(put_group(at, number / 1000 % 1000, 0), number % 1000, 1);
    text->size = at - text->data;
}

/* The eight digits of a number in base 16, a byte each, with the first in the lowest. */
static inline uint64_t hex_word(uint32_t number)
{
    uint64_t word = (number | (uint64_t)number << 16) & 0x0000ffff0000ffff;
    word = (word | word << 8) & 0x00ff00ff00ff00ff;
    word = __builtin_bswap64((word | word << 4) & EACH_BYTE(15));
    uint64_t letters = (word + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
    return word + letters * ('a' - '0' - 10);
}

/* Leaves out the zeros in front, but for `least` digits, from 1 to 8. */
static inline void add_hex_digits(struct text *text, uint64_t digits, size_t least)
{
    unsigned zeros = __builtin_ctzll(digits | UINT64_C(1) << 8 * (WORD - least)) / 8;
    uint64_t characters = (digits + EACH_BYTE('0')) >> 8 * zeros;
    char *at = text_room(text, WORD);
    text->size += WORD - zeros;
    memcpy(at, &characters, WORD);
}

void text_hex(struct text *text, uint64_t number)
{
    text_add(text, "0x");
    if (number >> 32)
        add_hex_digits(text, hex_word(number >> 32), 1);
    add_hex_digits(text, hex_word(number), number >> 32 ? WORD : 1);
}

void text_hex_bytes(struct text *text, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text_bytes(text, (char[]){hex_digits[bytes[i] >> 4], hex_digits[bytes[i] & 15]}, 2);
}

void text_count(struct text *text, uint64_t number)
{
    if (number < 1000) {
        text_unsigned(text, number);
        return;
    }
    text_count(text, number / 1000);
    text_char(text, ',');
    text_bytes(text, groups + GROUP * (number % 1000) + 1, GROUP - 1);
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

void text_long_duration(struct text *text, uint64_t nanoseconds, const char *gap)
{
    uint64_t unit = nanoseconds < 999500 ? 1000 : nanoseconds < 999500000 ? 1000000 : 1000000000;
    text_scaled(text, nanoseconds, unit, false);
    if (*gap)
        text_add(text, gap);
    if (unit < 1000000000)
        text_char(text, unit == 1000 ? 'u' : 'm');
    text_char(text, 's');
}

void text_percent(struct text *text, uint64_t part, uint64_t whole)
{
    double percent = whole ? 100 * (double)part / (double)whole : 0;
    text_format(text, "%.*f%%", percent > 0 && percent < 0.95, percent);
}
