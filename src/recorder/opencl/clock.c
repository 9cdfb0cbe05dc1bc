#include "recorder/opencl/clock.h"

#include "format/clock.h"

void opencl_clock_convert(struct opencl_clock *clock, struct command_times *times)
{
    if (!times->begin || times->end < times->begin) {
        times->begin = times->end = 0;
        return;
    }
    int64_t least = (int64_t)(times->entered - (times->queued ? times->queued : times->begin));
    /* It has ended by now. That is no news if it ended before the last look at the clock. */
    if (!clock->is_set || times->end + clock->offset > clock->last_read)
        clock->last_read = clock_nanoseconds(CLOCK_MONOTONIC);
    int64_t most = (int64_t)(clock->last_read - times->end);
    if (times->queued && (int64_t)(times->returned - times->queued) < most)
        most = (int64_t)(times->returned - times->queued);
    if (clock->is_set && clock->offset > most)
        clock->offset = most;
    if (!clock->is_set || clock->offset < least)
        clock->offset = least;
    clock->is_set = true;
    times->begin += clock->offset;
    times->end += clock->offset;
}
