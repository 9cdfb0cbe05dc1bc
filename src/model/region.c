#include "model/region.h"

#include <string.h>

enum { ROW_LIMIT = 1 << 16 };

static uint64_t row_count(const struct region *region)
{
    return saturated_product(region->rows, region->slices);
}

uint64_t region_size(const struct region *region)
{
    return saturated_product(region->width, row_count(region));
}

/* From a slice's start to its end. */
static uint64_t slice_length(const struct region *region)
{
    return saturated_sum(saturated_product(region->rows - 1, region->row_pitch), region->width);
}

uint64_t region_end(const struct region *region)
{
    if (!region_size(region))
        return region->start;
    uint64_t last_slice = saturated_product(region->slices - 1, region->slice_pitch);
    return saturated_sum(region->start, saturated_sum(last_slice, slice_length(region)));
}

/* Of `count` pieces of `length` bytes that lie `pitch` apart from `start`: the start of the first
 * that ends after `address`, or UINT64_MAX. */
static uint64_t first_piece_past(uint64_t start, uint64_t length, uint64_t pitch, uint64_t count,
                                 uint64_t address)
{
    uint64_t end = saturated_sum(start, length);
    if (end > address)
        return start;
    uint64_t index = pitch ? (address - end) / pitch + 1 : count;
    return index < count ? saturated_sum(start, saturated_product(index, pitch)) : UINT64_MAX;
}

static bool meets_range(const struct region *region, uint64_t start, uint64_t end)
{
    uint64_t slice = first_piece_past(region->start, slice_length(region), region->slice_pitch,
                                      region->slices, start);
    return first_piece_past(slice, region->width, region->row_pitch, region->rows, start) < end;
}

bool regions_overlap(const struct region *a, const struct region *b)
{
    if (!region_size(a) || !region_size(b) || a->start >= region_end(b) ||
        b->start >= region_end(a))
        return false;
    if (row_count(a) > row_count(b))
        return regions_overlap(b, a);
    if (row_count(a) > ROW_LIMIT)
        return false;
    for (uint64_t slice = 0; slice < a->slices; slice++) {
        for (uint64_t row = 0; row < a->rows; row++) {
            uint64_t start = a->start + slice * a->slice_pitch + row * a->row_pitch;
            if (meets_range(b, start, saturated_sum(start, a->width)))
                return true;
        }
    }
    return false;
}

bool region_covers(const struct region *outer, const struct region *inner)
{
    if (memcmp(outer, inner, sizeof *outer) == 0)
        return true;
    uint64_t end = region_end(outer);
    return end - outer->start == region_size(outer) && outer->start <= inner->start &&
           region_end(inner) <= end;
}
