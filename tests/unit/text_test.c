/* Numbers against printf, and the quick escape against the general one. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "model/names.h"
#include "text/escape.h"
#include "text/numbers.h"

/* Takes over both. */
static void assert_same_text(struct text *text, struct text *expected)
{
    char *ours = text_take(text), *theirs = text_take(expected);
    assert_string_equal(ours, theirs);
    free(ours);
    free(theirs);
}

static void check_number(uint64_t number)
{
    struct text text = {0}, expected = {0};
    void (*const writers[])(struct text *, uint64_t) = {text_unsigned, text_thousandths,
                                                        text_millionths, text_hex};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        writers[i](&text, number);
        text_char(&text, ' ');
    }
    text_format(&expected, "%lu %lu.%03lu %lu.%06lu 0x%lx ", number, number / 1000, number % 1000,
                number / 1000000, number % 1000000, number);
    assert_same_text(&text, &expected);
}

static void writes_numbers_as_printf_does(void **state)
{
    (void)state;
    for (uint64_t number = 0; number < 2000; number++)
        check_number(number);
    for (uint64_t power = 10, digits = 2; digits <= 20; digits++, power *= 10) {
        check_number(power - 1);
        check_number(power);
        check_number(UINT64_MAX / power);
    }
    check_number(UINT64_MAX);
}

static void escapes_a_padded_string_as_any_other(void **state)
{
    (void)state;
    for (const char *odd = "a\"\\\n\x7f\xff"; *odd; odd++) {
        for (size_t length = 1; length < 3 * (size_t)TEXT_BLOCK; length++) {
            for (size_t place = 0; place < length; place++) {
                char padded[4 * TEXT_BLOCK] = {0};
                memset(padded, 'x', length);
                padded[place] = *odd;
                struct text text = {0}, expected = {0};
                text_char(&text, '"');
                text_json_inside(&text, padded);
                text_char(&text, '"');
                text_json(&expected, padded);
                assert_same_text(&text, &expected);
            }
        }
    }
}

static void shortens_a_long_function_s_name(void **state)
{
    (void)state;
    struct frame frame = {.file = "main.cpp",
                          .line = 3,
                          .function =
                              "time<std::vector<std::vector<double, std::allocator<double> >, "
                              "std::allocator<std::vector<double, std::allocator<double> > > > >"};
    struct text text = {0}, expected = {0};
    text_frame(&text, &frame);
    text_add(&expected, "main.cpp:3 in time<vector<vector<>, allocator<>>>()");
    assert_same_text(&text, &expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(writes_numbers_as_printf_does),
                                       cmocka_unit_test(escapes_a_padded_string_as_any_other),
                                       cmocka_unit_test(shortens_a_long_function_s_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
