/* Percentiles of any number of durations, in memory that does not grow with them. Up to 255 ns they
 * are exact; above, within 0.4%. All zero is an empty one. */
#ifndef VIEWS_SUMMARY_HISTOGRAM_H
#define VIEWS_SUMMARY_HISTOGRAM_H

#include <stdint.h>

#include "base/memory.h"

enum {
    HISTOGRAM_BITS = 7,
    HISTOGRAM_STEPS = 1 << HISTOGRAM_BITS,
    HISTOGRAM_OCTAVES = 65 - HISTOGRAM_BITS
};

struct histogram {
    uint64_t count, total, min, max;
    uint64_t *octaves[HISTOGRAM_OCTAVES]; /* each made when first needed */
};

static inline void histogram_add(struct histogram *histogram, uint64_t value)
{
    unsigned octave = 64 - __builtin_clzll(value | (HISTOGRAM_STEPS - 1)) - HISTOGRAM_BITS;
    if (!histogram->octaves[octave])
        histogram->octaves[octave] = memory_zeroed(HISTOGRAM_STEPS, sizeof(uint64_t));
    histogram->octaves[octave][value >> (octave ? octave - 1 : 0) & (HISTOGRAM_STEPS - 1)]++;
    if (!histogram->count++ || value < histogram->min)
        histogram->min = value;
    if (value > histogram->max)
        histogram->max = value;
    histogram->total += value;
}

/* The smallest value that at least this many hundredths of all are at or below. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned hundredths);
void histogram_free(struct histogram *histogram);

#endif
