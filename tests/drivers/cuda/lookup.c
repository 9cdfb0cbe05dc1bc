/* cuGetProcAddress, for as many functions as it takes to show each kind of answer. */
#include "driver.h"

#include <string.h>

#undef cuGetProcAddress
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags);

static CUresult unexported_free(CUdeviceptr dptr)
{
    return cuMemFree(dptr);
}

/* Newer versions come first. */
static const struct entry {
    const char *name;
    int since;
    void *function, *per_thread;
} entries[] = {
    {"cuGetProcAddress", 12000, cuGetProcAddress_v2, NULL},
    {"cuGetProcAddress", 11030, cuGetProcAddress, NULL},
    {"cuInit", 2000, cuInit, NULL},
    {"cuCtxCreate", 12050, cuCtxCreate_v4, NULL},
    {"cuCtxCreate", 3020, cuCtxCreate_v2, NULL},
    {"cuCtxDestroy", 4000, cuCtxDestroy, NULL},
    {"cuDeviceGet", 2000, cuDeviceGet, NULL},
    {"cuMemAlloc", 3020, cuMemAlloc, NULL},
    {"cuMemFree", 99000, unexported_free, NULL},
    {"cuMemFree", 3020, cuMemFree, NULL},
    {"cuMemcpyHtoD", 3020, cuMemcpyHtoD, cuMemcpyHtoD_v2_ptds},
    {"cuMemcpyDtoH", 3020, cuMemcpyDtoH, NULL},
    {"cuLaunchKernel", 4000, cuLaunchKernel, cuLaunchKernel_ptsz},
    {"cuFutureFunction", 13000, cuFutureFunction, NULL},
};

CUresult cuGetProcAddress_v2(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *symbolStatus)
{
    bool per_thread = flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
    *pfn = NULL;
    for (size_t i = 0; !*pfn && i < sizeof entries / sizeof entries[0]; i++) {
        const struct entry *entry = &entries[i];
        if (strcmp(entry->name, symbol) == 0 && entry->since <= cudaVersion)
            *pfn = per_thread && entry->per_thread ? entry->per_thread : entry->function;
    }
    if (symbolStatus)
        *symbolStatus = *pfn ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags)
{
    cuGetProcAddress_v2(symbol, pfn, cudaVersion, flags, NULL);
    return *pfn ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
