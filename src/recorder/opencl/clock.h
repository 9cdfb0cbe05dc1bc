/* Carries a device's timestamps over to CLOCK_MONOTONIC. A device's timer has an epoch and a pace
 * of its own, and many runtimes cannot read it together with the host's. But each stamps a command
 * as queued during the call that enqueues it, so every command bounds the difference between the
 * clocks. The difference is moved only as far as a bound forces it: that follows any drift, and
 * keeps the gaps between commands as the device measured them. */
#ifndef RECORDER_OPENCL_CLOCK_H
#define RECORDER_OPENCL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* All zero is one that knows nothing yet. */
struct opencl_clock {
    bool is_set;
    int64_t offset;
    uint64_t last_read; /* of the host's clock */
};

/* `queued` is 0 if it is not known, and `returned` is then not needed. */
struct command_times {
    uint64_t queued, begin, end; /* by the device's clock */
    uint64_t entered, returned;  /* by the host's: before and after its call */
};

/* For a command that is complete. Changes `begin` and `end` to the host's clock; or to 0, if the
 * runtime's cannot be right. */
void opencl_clock_convert(struct opencl_clock *clock, struct command_times *times);

#endif
