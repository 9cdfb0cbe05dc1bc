#include "views/summary/coverage.h"

#include <string.h>

enum { ORDERED_LIMIT = 1 << 18, LATE_LIMIT = 1 << 16 };

/* It begins no earlier than the last one does. */
static void append(interval_list *list, struct interval interval)
{
    if (!list->count || interval.begin > ARRAY_LAST(*list).end)
        ARRAY_PUSH(*list, interval);
    else if (interval.end > ARRAY_LAST(*list).end)
        ARRAY_LAST(*list).end = interval.end;
}

static int compare_intervals(const void *first, const void *second)
{
    const struct interval *a = first, *b = second;
    return COMPARE(a->begin, b->begin);
}

static void merge_late(struct coverage *coverage)
{
    if (!coverage->late.count)
        return;
    interval_list merged = {0};
    size_t taken = 0;
    ARRAY_SORT(coverage->late, compare_intervals);
    ARRAY_EACH(interval, coverage->ordered) {
        while (taken < coverage->late.count && coverage->late.items[taken].begin < interval->begin)
            append(&merged, coverage->late.items[taken++]);
        append(&merged, *interval);
    }
    while (taken < coverage->late.count)
        append(&merged, coverage->late.items[taken++]);
    ARRAY_FREE(coverage->ordered);
    coverage->ordered = merged;
    coverage->late.count = 0;
}

static void fold_older_half(struct coverage *coverage)
{
    struct interval *items = coverage->ordered.items;
    size_t half = coverage->ordered.count / 2;
    for (size_t i = 0; i < half; i++)
        coverage->before_horizon += (uint64_t)items[i].end - items[i].begin;
    coverage->horizon = items[half - 1].end;
    coverage->ordered.count -= half;
    memmove(items, items + half, coverage->ordered.count * sizeof *items);
}

void coverage_add(struct coverage *coverage, struct interval interval)
{
    if (interval.begin < coverage->horizon)
        interval.begin = coverage->horizon;
    if (interval.end <= interval.begin)
        return;
    if (!coverage->ordered.count || interval.begin >= ARRAY_LAST(coverage->ordered).begin)
        append(&coverage->ordered, interval);
    else
        ARRAY_PUSH(coverage->late, interval);
    if (coverage->late.count >= LATE_LIMIT || coverage->ordered.count >= ORDERED_LIMIT)
        merge_late(coverage);
    if (coverage->ordered.count >= ORDERED_LIMIT)
        fold_older_half(coverage);
}

uint64_t coverage_length(struct coverage *coverage, int64_t end)
{
    uint64_t length = coverage->before_horizon;
    merge_late(coverage);
    ARRAY_EACH(interval, coverage->ordered)
        if (interval->begin < end)
            length += (interval->end < end ? interval->end : end) - interval->begin;
    return length;
}

void coverage_free(struct coverage *coverage)
{
    ARRAY_FREE(coverage->ordered);
    ARRAY_FREE(coverage->late);
}
