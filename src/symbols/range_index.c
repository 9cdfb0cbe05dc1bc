#include "symbols/range_index.h"

void range_index_add(struct range_index *index, uint64_t start, uint64_t end, size_t value)
{
    /* Linkers leave the ranges of code that they discarded at address 0. */
    if (start == 0 || start >= end)
        return;
    ARRAY_PUSH(index->ranges, (struct indexed_range){.start = start, .end = end, .value = value});
    index->sorted = false;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct indexed_range *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->value, b->value);
}

static void sort(struct range_index *index)
{
    ARRAY_SORT(index->ranges, compare_ranges);
    uint64_t reach = 0;
    ARRAY_EACH(range, index->ranges) {
        reach = range->end > reach ? range->end : reach;
        range->reach = reach;
    }
    index->sorted = true;
}

static size_t count_starting_by(const struct range_index *index, uint64_t address)
{
    size_t low = 0, high = index->ranges.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool range_index_find(struct range_index *index, uint64_t address, size_t *value)
{
    if (!index->sorted)
        sort(index);
    const struct indexed_range *ranges = index->ranges.items;
    for (size_t i = count_starting_by(index, address); i-- > 0 && ranges[i].reach > address;) {
        if (address < ranges[i].end) {
            *value = ranges[i].value;
            return true;
        }
    }
    return false;
}

void range_index_free(struct range_index *index)
{
    ARRAY_FREE(index->ranges);
}
