/* A set of bytes: `slices` of `rows` of `width` bytes. Sums that overflow stop at UINT64_MAX. */
#ifndef MODEL_REGION_H
#define MODEL_REGION_H

#include <stdbool.h>
#include <stdint.h>

struct region {
    uint64_t start;
    uint64_t width, rows, slices;
    uint64_t row_pitch, slice_pitch;
};

static inline uint64_t saturated_sum(uint64_t a, uint64_t b)
{
    return __builtin_add_overflow(a, b, &a) ? UINT64_MAX : a;
}

static inline uint64_t saturated_product(uint64_t a, uint64_t b)
{
    return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

static inline struct region region_flat(uint64_t start, uint64_t size)
{
    return (struct region){start, size, 1, 1, size, size};
}

uint64_t region_size(const struct region *region);
/* One past its last byte; its start if it is empty. */
uint64_t region_end(const struct region *region);
/* Exact, except that two regions of more than 65,536 rows each are taken to be apart. */
bool regions_overlap(const struct region *a, const struct region *b);
/* True only if it is sure. */
bool region_covers(const struct region *outer, const struct region *inner);

#endif
