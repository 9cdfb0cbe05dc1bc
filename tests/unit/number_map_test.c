/* The map against an array. */
#include "unit.h"

#include <stdlib.h>

#include "base/number_map.h"

static void agrees_with_an_array(void **state)
{
    (void)state;
    enum { KEYS = 500, STEPS = 200000 };
    static char values[KEYS];
    void *expected[KEYS] = {0};
    struct number_map map = {0};
    size_t count = 0;
    for (unsigned step = 0, seed = 1; step < STEPS; step++) {
        uint64_t index = rand_r(&seed) % KEYS, key = index << index % 2 * 40;
        assert_ptr_equal(number_map_get(&map, key), expected[index]);
        count -= expected[index] != NULL;
        expected[index] = rand_r(&seed) % 2 ? &values[step % KEYS] : NULL;
        if (expected[index])
            number_map_set(&map, key, expected[index]);
        else
            number_map_remove(&map, key);
        assert_int_equal(map.count, count += expected[index] != NULL);
    }
    number_map_clear(&map, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
