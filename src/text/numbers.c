/* Logs and exports are mostly numbers, and printf would take most of their time. */
#include "text/numbers.h"

static const char hex_digits[] = "0123456789abcdef";

void text_padded(struct text *text, uint64_t number, size_t digits)
{
    char buffer[24], *end = buffer + sizeof buffer, *at = end;
    for (; number || (size_t)(end - at) < digits; number /= 10)
        *--at = (char)('0' + number % 10);
    text_bytes(text, at, end - at);
}

void text_signed(struct text *text, int64_t number)
{
    if (number < 0)
        text_char(text, '-');
    text_unsigned(text, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void text_hex(struct text *text, uint64_t number)
{
    char buffer[24], *end = buffer + sizeof buffer, *at = end;
    do
        *--at = hex_digits[number & 15];
    while (number >>= 4);
    *--at = 'x';
    *--at = '0';
    text_bytes(text, at, end - at);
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
    text_add(text, gap);
    text_add(text, unit == 1 ? "ns" : unit == 1000 ? "us" : unit == 1000000 ? "ms" : "s");
}

void text_percent(struct text *text, uint64_t part, uint64_t whole)
{
    double percent = whole ? 100 * (double)part / (double)whole : 0;
    text_format(text, "%.*f%%", percent > 0 && percent < 0.95, percent);
}
