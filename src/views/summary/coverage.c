#include "views/summary/coverage.h"

#include <string.h>

enum { ORDERED_LIMIT = 1 << 18, LATE_LIMIT = 1 << 12 };

/* It begins no earlier than the last one does. */
static inline void append(interval_list *list, struct interval interval)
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

static void sort_late(interval_list *late)
{
    size_t sorted = 1;
    while (sorted < late->count && late->items[sorted - 1].begin <= late->items[sorted].begin)
        sorted++;
    if (sorted < late->count)
        ARRAY_SORT(*late, compare_intervals);
}

/* Only the end of the ordered list changes: from where the earliest late one belongs. */
static void merge_late(struct coverage *coverage)
{
    interval_list *ordered = &coverage->ordered, *late = &coverage->late;
    if (!late->count)
        return;
    sort_late(late);
    size_t count = ordered->count, taken = 0;
    while (ordered->count && ARRAY_LAST(*ordered).begin > late->items[0].begin)
        ordered->count--;
    count -= ordered->count;
    struct interval *moved = memory_copy(ordered->items + ordered->count, count * sizeof *moved);
    for (size_t i = 0; i < count; i++) {
        while (taken < late->count && late->items[taken].begin < moved[i].begin)
            append(ordered, late->items[taken++]);
        append(ordered, moved[i]);
    }
    while (taken < late->count)
        append(ordered, late->items[taken++]);
    free(moved);
    late->count = 0;
}

static void fold_oldest(struct coverage *coverage, size_t count)
{
    struct interval *items = coverage->ordered.items;
    for (size_t i = 0; i < count; i++)
        coverage->before_horizon += (uint64_t)items[i].end - items[i].begin;
    coverage->horizon = items[count - 1].end;
    coverage->ordered.count -= count;
    memmove(items, items + count, coverage->ordered.count * sizeof *items);
}

void coverage_settle(struct coverage *coverage, int64_t time)
{
    merge_late(coverage);
    size_t count = 0;
    while (count < coverage->ordered.count && coverage->ordered.items[count].end <= time)
        count++;
    if (count)
        fold_oldest(coverage, count);
}

void coverage_insert(struct coverage *coverage, struct interval interval)
{
    if (interval.begin < coverage->horizon)
        interval.begin = coverage->horizon;
    if (interval.end <= interval.begin)
        return;
    if (!coverage->ordered.count || interval.begin >= ARRAY_LAST(coverage->ordered).begin)
        append(&coverage->ordered, interval);
    else
        ARRAY_PUSH(coverage->late, interval);
    /* Also before the list grows, so that an early latecomer does not move a long one. */
    if (coverage->late.count >= LATE_LIMIT || coverage->ordered.count >= ORDERED_LIMIT ||
        coverage->ordered.count == coverage->ordered.capacity)
        merge_late(coverage);
    if (coverage->ordered.count >= ORDERED_LIMIT)
        fold_oldest(coverage, coverage->ordered.count / 2);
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
