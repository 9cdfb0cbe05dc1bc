/* Regions against a picture of their bytes. */
#include "unit.h"

#include <stdlib.h>
#include <string.h>

#include "model/region.h"

enum { SPACE = 2048, ROUNDS = 200000 };

static uint64_t below(unsigned *seed, unsigned limit)
{
    return rand_r(seed) % limit;
}

static struct region random_region(unsigned *seed)
{
    struct region region = {.start = below(seed, 120), .width = below(seed, 9)};
    region.rows = 1 + below(seed, 4);
    region.slices = 1 + below(seed, 3);
    region.row_pitch = region.width + below(seed, 12);
    region.slice_pitch = region.row_pitch * region.rows + below(seed, 30);
    return region;
}

/* Marks its bytes with `bit`, and returns one past the last. */
static uint64_t paint(uint8_t *bytes, const struct region *region, uint8_t bit)
{
    uint64_t end = region->start;
    for (uint64_t z = 0; z < region->slices; z++)
        for (uint64_t y = 0; y < region->rows; y++)
            for (uint64_t x = 0; x < region->width; x++) {
                end = region->start + z * region->slice_pitch + y * region->row_pitch + x + 1;
                bytes[end - 1] |= bit;
            }
    return end;
}

static void agrees_with_the_picture(void **state)
{
    (void)state;
    unsigned seed = 1, overlaps = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct region a = random_region(&seed), b = random_region(&seed);
        uint8_t bytes[SPACE] = {0};
        assert_int_equal(region_end(&a), paint(bytes, &a, 1));
        paint(bytes, &b, 2);
        assert_int_equal(regions_overlap(&a, &b), memchr(bytes, 3, SPACE) != NULL);
        assert_false(region_covers(&a, &b) && memchr(bytes, 2, SPACE));
        overlaps += regions_overlap(&a, &b);
    }
    assert_in_range(overlaps, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

static void sums_stop_at_the_top(void **state)
{
    (void)state;
    struct region huge = {16, UINT64_MAX / 2, 4, 4, UINT64_MAX / 2, UINT64_MAX};
    assert_int_equal(region_size(&huge), UINT64_MAX);
    assert_int_equal(region_end(&huge), UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_the_picture),
                                       cmocka_unit_test(sums_stop_at_the_top)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
