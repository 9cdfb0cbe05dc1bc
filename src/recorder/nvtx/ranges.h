/* Pairs the ends of ranges with their beginnings, for the window: a range that --capture-range
 * names holds it open, and an end is recorded if its beginning was. */
#ifndef RECORDER_NVTX_RANGES_H
#define RECORDER_NVTX_RANGES_H

#include <stdint.h>

/* `domain` is NULL, or from name_keep. */
void range_push(const char *domain, const char *name);
void range_pop(const char *domain);
/* Returns the range's id. */
uint64_t range_start(const char *domain, const char *name);
void range_end(uint64_t id);

#endif
