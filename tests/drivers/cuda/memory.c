/* Allocations, copies and fills. */
#include "driver.h"

#include <errno.h>
#include <string.h>

enum { BLOCK_LIMIT = 64, BLOCK_ROOM = 64 << 10 };

/* Each has its own part of the arena, and the first free one is taken. */
static struct block {
    size_t size; /* 0 if it is free */
    CUcontext context;
    bool is_host;
} blocks[BLOCK_LIMIT];
static _Alignas(4096) char arena[BLOCK_LIMIT][BLOCK_ROOM];

static bool is_in_arena(CUdeviceptr address)
{
    return address - (CUdeviceptr)arena < sizeof arena;
}

/* The block that has all of the range, or NULL. */
static struct block *find(CUdeviceptr address, size_t size)
{
    size_t offset = address - (CUdeviceptr)arena;
    struct block *block = is_in_arena(address) ? &blocks[offset / BLOCK_ROOM] : NULL;
    return block && block->size && offset % BLOCK_ROOM + size <= block->size ? block : NULL;
}

static CUresult allocate(void *address, struct block wanted)
{
    NEEDS_CONTEXT();
    if (!wanted.size)
        return CUDA_ERROR_INVALID_VALUE;
    int place = 0;
    pthread_mutex_lock(&driver_lock);
    while (place < BLOCK_LIMIT && blocks[place].size)
        place++;
    bool fits = place < BLOCK_LIMIT && wanted.size <= BLOCK_ROOM;
    if (fits) {
        blocks[place] = wanted;
        memcpy(address, &(char *){arena[place]}, sizeof(char *));
    }
    pthread_mutex_unlock(&driver_lock);
    return fits ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult release(CUdeviceptr address, bool is_host)
{
    NEEDS_CONTEXT();
    pthread_mutex_lock(&driver_lock);
    struct block *block = find(address, 1);
    bool is_start =
        block && block->is_host == is_host && address == (CUdeviceptr)arena[block - blocks];
    if (is_start)
        block->size = 0;
    pthread_mutex_unlock(&driver_lock);
    return is_start || !address ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void memory_clear(CUcontext context)
{
    pthread_mutex_lock(&driver_lock);
    for (struct block *block = blocks; block < blocks + BLOCK_LIMIT; block++)
        if (block->context == context)
            block->size = 0;
    pthread_mutex_unlock(&driver_lock);
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    return allocate(dptr, (struct block){bytesize, current_context(), false});
}

CUresult cuMemAllocHost(void **pp, size_t bytesize)
{
    return allocate(pp, (struct block){bytesize, current_context(), true});
}

/* A pool's memory outlives the context. */
CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream)
{
    (void)hStream;
    return allocate(dptr, (struct block){bytesize, NULL, false});
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return release(dptr, false);
}

CUresult cuMemFreeHost(void *p)
{
    return release((CUdeviceptr)p, true);
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream)
{
    (void)hStream;
    return release(dptr, false);
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *pdptr, CUipcMemHandle handle, unsigned Flags)
{
    echo("%.64s %u errno=%d", handle.reserved, Flags, errno);
    errno = EDOM;
    return allocate(pdptr, (struct block){1024, current_context(), false});
}

CUresult cuMemGetAddressRange(CUdeviceptr *pbase, size_t *psize, CUdeviceptr dptr)
{
    const struct block *block = find(dptr, 1);
    if (!block)
        return CUDA_ERROR_NOT_FOUND;
    *pbase = (CUdeviceptr)arena[block - blocks];
    *psize = block->size;
    return CUDA_SUCCESS;
}

static bool is_usable(CUdeviceptr address, size_t size, bool is_host)
{
    return is_host && !is_in_arena(address) ? address != 0 : find(address, size) != NULL;
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, struct work work)
{
    NEEDS_CONTEXT();
    if (!is_usable(to, work.size, work.to_host) || !is_usable(from, work.size, work.from_host))
        return CUDA_ERROR_INVALID_VALUE;
    memmove((void *)to, (const void *)from, work.size);
    work_run(work);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    return copy(dstDevice, (CUdeviceptr)srcHost,
                (struct work){__func__, .size = ByteCount, .from_host = true});
}

CUresult cuMemcpyHtoD_v2_ptds(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    return cuMemcpyHtoD(dstDevice, srcHost, ByteCount);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    (void)hStream;
    return copy(dstDevice, (CUdeviceptr)srcHost,
                (struct work){__func__, .size = ByteCount, .from_host = true});
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    return copy((CUdeviceptr)dstHost, srcDevice,
                (struct work){__func__, .size = ByteCount, .to_host = true});
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    (void)hStream;
    return copy(dstDevice, srcDevice, (struct work){__func__, .size = ByteCount});
}

CUresult cuMemcpyBatchAsync(CUdeviceptr *dsts, CUdeviceptr *srcs, size_t *sizes, size_t count,
                            CUmemcpyAttributes *attrs, size_t *attrsIdxs, size_t numAttrs,
                            CUstream hStream)
{
    (void)hStream;
    CUresult status = attrs && attrsIdxs && numAttrs ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    for (size_t i = 0; !status && i < count; i++) {
        const struct block *to = find(dsts[i], 1), *from = find(srcs[i], 1);
        status = copy(dsts[i], srcs[i],
                      (struct work){__func__, .size = sizes[i], .from_host = !from || from->is_host,
                                    .to_host = !to || to->is_host, .continues_call = i > 0});
    }
    return status;
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    (void)hStream;
    NEEDS_CONTEXT();
    if (!find(dstDevice, N))
        return CUDA_ERROR_INVALID_VALUE;
    memset((void *)dstDevice, uc, N);
    work_run((struct work){__func__, .size = N, .is_fill = true});
    return CUDA_SUCCESS;
}
