/* Records come back from their columns as they were, and damaged columns harm nothing. */
#include "unit.h"

#include <stdlib.h>

#include "format/columns.h"

enum { ROUNDS = 200 };

/* With few heads or many, timed and not, short and long. Returns their size. */
static uint32_t make_records(uint32_t *records, unsigned *seed)
{
    uint32_t words = 0, kinds = 1 + rand_r(seed) % 3000, longest = 1 + rand_r(seed) % 40;
    for (uint32_t limit = 1 + rand_r(seed) % (2 * BLOCK_SIZE / RECORD_WORD); words < limit;) {
        uint32_t count = 2 + rand_r(seed) % longest;
        records[words++] = record_head(RECORD_FIRST_TIMED - 1 + rand_r(seed) % kinds, count * 4);
        while (--count)
            records[words++] = (uint32_t)rand_r(seed) << rand_r(seed) % 32;
    }
    return words * RECORD_WORD;
}

static void records_come_back(void **state)
{
    (void)state;
    static uint32_t records[BLOCK_LIMIT / RECORD_WORD];
    for (unsigned round = 0, seed = 1; round < ROUNDS; round++) {
        struct block_header block = {.size = make_records(records, &seed)};
        void *columns = columns_from_records(&block, records);
        uint32_t *again = malloc(block.size);
        assert_true(columns_can_be(&block));
        assert_true(columns_to_records(&block, columns, again));
        assert_memory_equal(again, records, block.size);
        free(again);
        free(columns);
    }
}

/* A frame's checksum hides these from a fuzzer of files. The sanitizers judge the accesses. */
static void a_damaged_order_is_refused(void **state)
{
    (void)state;
    static uint32_t records[BLOCK_LIMIT / RECORD_WORD];
    unsigned refused = 0;
    for (unsigned round = 0, seed = 2; round < ROUNDS; round++) {
        struct block_header block = {.size = make_records(records, &seed)};
        uint8_t *columns = columns_from_records(&block, records);
        uint32_t *again = malloc(block.size);
        columns[rand_r(&seed) % columns_end(&block, PART_ORDER)] ^= 1 << rand_r(&seed) % 8;
        refused += !columns_to_records(&block, columns, again);
        free(again);
        free(columns);
    }
    assert_in_range(refused, ROUNDS / 2, ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(records_come_back),
                                       cmocka_unit_test(a_damaged_order_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
