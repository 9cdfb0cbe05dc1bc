/* Which arguments a kernel only reads, from its SPIR-V. For a pointer in a SYCL kernel, nothing
 * else tells. It follows no variable, so it learns little from code that is not
 * optimised. */
#ifndef MODEL_SPIRV_H
#define MODEL_SPIRV_H

#include "base/map.h"
#include "format/table.h"

/* Gives each kernel's name in `readers` a uint64_t, which the caller frees: a bit for each such
 * argument among its first 64. Does nothing if the bytes are no SPIR-V. */
void spirv_find_readers(struct span module, struct map *readers);

#endif
