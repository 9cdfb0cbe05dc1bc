/* Coverage against a picture of the time line. */
#include "unit.h"

#include <stdbool.h>

#include "views/summary/coverage.h"

/* Returns the room that its list has come to take. */
static size_t compare_with_the_picture(bool settles)
{
    /* Enough for the older part to be folded away several times. */
    enum {
        COUNT = 3000000,
        STEP = 8,
        LATENESS = 5000,
        LENGTH = 12,
        SIZE = COUNT * STEP + LATENESS + LENGTH
    };
    char *picture = calloc(SIZE, 1);
    struct coverage coverage = {0};
    unsigned seed = 1;
    for (int64_t i = 0; i < COUNT; i++) {
        int64_t begin = i * STEP + (rand_r(&seed) % 8 ? LATENESS : rand_r(&seed) % LATENESS);
        struct interval interval = {begin, begin + rand_r(&seed) % LENGTH};
        coverage_add(&coverage, interval);
        for (int64_t at = interval.begin; at < interval.end; at++)
            picture[at] = 1;
        if (settles && i % 1000 == 0)
            coverage_settle(&coverage, i * STEP);
    }
    uint64_t covered = 0;
    for (int64_t at = 0; at < SIZE - LATENESS; at++)
        covered += picture[at];
    assert_int_equal(coverage_length(&coverage, SIZE - LATENESS), covered);
    assert_true(coverage.before_horizon > 0);
    size_t room = coverage.ordered.capacity;
    coverage_free(&coverage);
    free(picture);
    return room;
}

static void is_exact_in_bounded_room(void **state)
{
    (void)state;
    assert_in_range(compare_with_the_picture(false), 1, 1 << 19);
}

static void is_exact_in_little_room_if_settled(void **state)
{
    (void)state;
    assert_in_range(compare_with_the_picture(true), 1, 1 << 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(is_exact_in_bounded_room),
                                       cmocka_unit_test(is_exact_in_little_room_if_settled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
