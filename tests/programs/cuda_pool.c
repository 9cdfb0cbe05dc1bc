/* Stands in for a framework's library, which takes memory once, hands out parts, and keeps it. */
#include "../drivers/cuda/driver.h"

enum { POOL_SIZE = 64 << 10 };

CUdeviceptr pool_take(size_t size)
{
    static CUdeviceptr next;
    static CUevent kept;
    if (!next && (cuMemAlloc(&next, POOL_SIZE) || cuEventCreate(&kept, 0)))
        return 0;
    next += size;
    return next - size;
}

/* As a framework runs a program's own extension. */
void pool_call_back(void (*function)(void))
{
    function();
}
