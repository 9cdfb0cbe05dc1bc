#include "views/timeline/lanes.h"

#include <stdbool.h>
#include <string.h>

/* A lane remembers so many spans, and takes all time before those to be in use. */
enum { SPAN_LIMIT = 2048 };

struct period {
    int64_t begin, end;
};

struct lane {
    ARRAY(struct period) periods; /* in order of time */
};

/* A span must not touch a later one that came first: a viewer sorts by time alone, and would take
 * that one's beginning before this one's end. */
static bool find_room(const struct lane *lane, struct period period, size_t *place)
{
    const struct period *periods = lane->periods.items;
    size_t low = 0;
    for (size_t high = lane->periods.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (periods[middle].end <= period.begin)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return low == lane->periods.count || period.end < periods[low].begin;
}

static void insert(struct lane *lane, struct period period, size_t place)
{
    ARRAY_PUSH(lane->periods, period);
    struct period *periods = lane->periods.items;
    memmove(periods + place + 1, periods + place,
            (lane->periods.count - 1 - place) * sizeof period);
    periods[place] = period;
    if (lane->periods.count < SPAN_LIMIT)
        return;
    lane->periods.count = SPAN_LIMIT / 2;
    memmove(periods, periods + SPAN_LIMIT / 2, lane->periods.count * sizeof period);
    periods[0].begin = INT64_MIN;
}

size_t lanes_take(struct lanes *lanes, int64_t begin, int64_t end)
{
    struct period period = {begin, end};
    size_t index = 0, place = 0;
    while (index < lanes->lanes.count && !find_room(lanes->lanes.items[index], period, &place))
        index++;
    if (index == lanes->lanes.count) {
        ARRAY_PUSH(lanes->lanes, NEW(struct lane));
        place = 0;
    }
    insert(lanes->lanes.items[index], period, place);
    return index;
}

void lanes_free(struct lanes *lanes)
{
    ARRAY_EACH(lane, lanes->lanes) {
        ARRAY_FREE((*lane)->periods);
        free(*lane);
    }
    ARRAY_FREE(lanes->lanes);
}
