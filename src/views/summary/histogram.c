#include "views/summary/histogram.h"

#include <stdlib.h>

static uint64_t middle_of(unsigned octave, unsigned step)
{
    if (!octave)
        return step;
    uint64_t width = UINT64_C(1) << (octave - 1);
    return (HISTOGRAM_STEPS + step) * width + width / 2;
}

uint64_t histogram_percentile(const struct histogram *histogram, unsigned hundredths)
{
    uint64_t rank = (histogram->count * hundredths + 99) / 100, seen = 0;
    if (rank <= 1 || rank == histogram->count)
        return rank <= 1 ? histogram->min : histogram->max;
    for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
        for (unsigned step = 0; histogram->octaves[octave] && step < HISTOGRAM_STEPS; step++) {
            if ((seen += histogram->octaves[octave][step]) < rank)
                continue;
            uint64_t value = middle_of(octave, step);
            return value < histogram->min   ? histogram->min
                   : value > histogram->max ? histogram->max
                                            : value;
        }
    }
    return histogram->max;
}

void histogram_free(struct histogram *histogram)
{
    for (unsigned octave = 0; octave < HISTOGRAM_OCTAVES; octave++)
        free(histogram->octaves[octave]);
}
