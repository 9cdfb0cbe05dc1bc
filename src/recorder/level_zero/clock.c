/* Matches a device's timer, which has few bits and wraps within minutes, to CLOCK_MONOTONIC. */
#include "recorder/level_zero/timing.h"

enum {
    SECOND = 1000 * 1000 * 1000,
    /* Matching takes system calls, so it is done only as often as the clocks' drift needs. */
    MATCH_PERIOD = SECOND / 10,
    /* By how much work may seem to start before its submission. */
    MATCH_ERROR = SECOND / 100,
    /* Below this, a driver has given nanoseconds per tick, as before version 1.2. */
    LEAST_FREQUENCY = 100 * 1000,
};

static struct registry clocks = {.size = sizeof(struct device_clock)};

static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    return (__uint128_t)value * numerator / denominator;
}

/* The driver's own host time is of a clock that it does not name. The closest of a few tries, since
 * the thread may be preempted. */
static bool match(struct device_clock *clock)
{
    uint64_t narrowest = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t host, ticks, before = clock_nanoseconds(CLOCK_MONOTONIC);
        if (loader.zeDeviceGetGlobalTimestamps(clock->device, &host, &ticks) != ZE_RESULT_SUCCESS)
            return false;
        uint64_t width = clock_nanoseconds(CLOCK_MONOTONIC) - before;
        if (width < narrowest)
            clock->matched = (struct clock_pair){ticks, before + width / 2};
        narrowest = width < narrowest ? width : narrowest;
    }
    return true;
}

/* Other kinds of device need not take a timestamp event on every command. */
static void learn(struct device_clock *clock)
{
    struct ze_device_properties device;
    if (!loader_device_properties(clock->device, &device) || device.type != ZE_DEVICE_TYPE_GPU ||
        device.ticks_per_second < LEAST_FREQUENCY)
        return;
    uint32_t bits = device.kernel_timestamp_bits < device.timestamp_bits
                        ? device.kernel_timestamp_bits
                        : device.timestamp_bits;
    clock->mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
    if (bits && match(clock))
        clock->ticks_per_second = device.ticks_per_second;
}

struct device_clock *device_clock_of(uint64_t device)
{
    struct device_clock *clock = registry_find(&clocks, device);
    if (!clock && (clock = registry_add(&clocks, device)))
        learn(clock);
    return clock && clock->ticks_per_second ? clock : NULL;
}

struct clock_pair device_clock_now(struct device_clock *clock)
{
    uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
    if (now - clock->matched.nanoseconds > MATCH_PERIOD && match(clock))
        return clock->matched;
    uint64_t since = scale(now - clock->matched.nanoseconds, clock->ticks_per_second, SECOND);
    return (struct clock_pair){clock->matched.ticks + since, now};
}

/* The work starts at the first moment after its submission at which the timer reads so. */
void device_clock_convert(const struct device_clock *clock, struct clock_pair submitted,
                          const struct ze_timestamps *ticks, uint64_t *begin, uint64_t *end)
{
    uint64_t frequency = clock->ticks_per_second;
    uint64_t earliest = submitted.ticks - scale(MATCH_ERROR, frequency, SECOND);
    *begin = submitted.nanoseconds - MATCH_ERROR +
             scale((ticks->start - earliest) & clock->mask, SECOND, frequency);
    *end = *begin + scale((ticks->end - ticks->start) & clock->mask, SECOND, frequency);
}
