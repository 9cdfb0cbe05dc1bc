/* What a command that is being appended does. The driver is asked about it only for a regular list,
 * whose times are told of the call that executes it. */
#include "recorder/level_zero/timing.h"

/* The words of `local`. */
enum { KIND, SIZE, TO, FROM, KERNEL = TO };
enum { WORK_NONE, WORK_KERNEL, WORK_COPY, WORK_FILL, WORK_OTHER };

void level_zero_see_kernel(uint64_t *local, uint64_t kernel)
{
    local[KIND] = WORK_KERNEL;
    local[KERNEL] = kernel;
}

void level_zero_see_copy(uint64_t *local, uint64_t to, uint64_t from, uint64_t size)
{
    local[KIND] = WORK_COPY;
    local[SIZE] = size;
    local[TO] = to;
    local[FROM] = from;
}

/* A ze_copy_region_t has an origin, then an extent, whose depth is 0 in two dimensions. */
void level_zero_see_region(uint64_t *local, uint64_t to, uint64_t from, uint64_t region)
{
    uint64_t extent[3];
    for (int i = 0; i < 3; i++)
        extent[i] = capture_peek(region + (3 + i) * sizeof(uint32_t), sizeof(uint32_t), 0);
    level_zero_see_copy(local, to, from, extent[0] * extent[1] * (extent[2] ? extent[2] : 1));
}

void level_zero_see_fill(uint64_t *local, uint64_t size)
{
    local[KIND] = WORK_FILL;
    local[SIZE] = size;
}

void level_zero_see_other_work(uint64_t *local)
{
    local[KIND] = WORK_OTHER;
}

bool work_is_timed(const uint64_t *local)
{
    return local[KIND] != WORK_NONE;
}

static bool is_on_device(uint64_t context, uint64_t address)
{
    struct ze_allocation_properties memory = {.head.type =
                                                  ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    return loader.zeMemGetAllocProperties(context, address, &memory, NULL) == ZE_RESULT_SUCCESS &&
           (memory.type == ZE_MEMORY_TYPE_DEVICE || memory.type == ZE_MEMORY_TYPE_SHARED);
}

struct piece work_piece(const uint64_t *local, uint64_t context)
{
    static const uint32_t directions[2][2] = {{HOST_TO_HOST, HOST_TO_DEVICE},
                                              {DEVICE_TO_HOST, DEVICE_TO_DEVICE}};
    struct piece piece = {.size = local[SIZE], .direction = FILL};
    if (local[KIND] == WORK_KERNEL)
        piece.name = loader_with_text(loader.zeKernelGetName, local[KERNEL], table_string);
    else if (local[KIND] == WORK_COPY)
        piece.direction =
            directions[is_on_device(context, local[FROM])][is_on_device(context, local[TO])];
    return piece;
}
