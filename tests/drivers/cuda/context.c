/* Devices, contexts, and each thread's stack of them. */
#include "driver.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEVICES = 2, CONTEXT_LIMIT = 16, STACK_LIMIT = 8 };

/* The first ones are the devices' primary contexts. The handle of a destroyed one is used again. */
static struct CUctx_st {
    CUdevice device;
    int references;
} contexts[CONTEXT_LIMIT];

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
static CUresult failure;
static __thread CUcontext stack[STACK_LIMIT];
static __thread int depth, delay;
static __thread char last_call[1024];

CUcontext current_context(void)
{
    return depth ? stack[depth - 1] : NULL;
}

CUresult driver_state(void)
{
    if (delay)
        usleep(delay * 1000);
    return failure ? failure : depth ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

void testDriverFail(CUresult status)
{
    failure = status;
}

void testDriverDelay(int milliseconds)
{
    delay = milliseconds;
}

void echo(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_call, sizeof last_call, format, arguments);
    va_end(arguments);
}

const char *testDriverLastCall(void)
{
    return last_call;
}

/* Each function with an odd signature shows errno as it found it, and changes it. */
CUresult cuFutureFunction(long a, long b, long c, long d, long e, long f, long g, double x,
                          CUuuid uuid, float y)
{
    echo("%ld %ld %ld %ld %ld %ld %ld %g %.16s %g errno=%d", a, b, c, d, e, f, g, x, uuid.bytes, y,
         errno);
    errno = EDOM;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuTexRefSetMipmapLevelClamp(CUtexref hTexRef, float minMipmapLevelClamp,
                                     float maxMipmapLevelClamp)
{
    echo("%p %g %g errno=%d", (void *)hTexRef, minMipmapLevelClamp, maxMipmapLevelClamp, errno);
    errno = EDOM;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags)
{
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    const char *version = getenv("TEST_DRIVER_VERSION");
    *driverVersion = version ? atoi(version) : CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return CUDA_SUCCESS;
}

/* It calls one of the driver's own exports. */
CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    int count;
    cuDeviceGetCount(&count);
    *device = ordinal;
    return ordinal >= 0 && ordinal < count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    snprintf(name, len, "Test Device %d", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    (void)dev;
    *pi = attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    if (!ctx || depth == STACK_LIMIT)
        return CUDA_ERROR_INVALID_VALUE;
    stack[depth++] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (pctx)
        *pctx = current_context();
    depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    depth -= depth > 0;
    return ctx ? cuCtxPushCurrent(ctx) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    if (failure == CUDA_ERROR_DEINITIALIZED)
        return failure;
    *pctx = current_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    NEEDS_CONTEXT();
    *device = current_context()->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev)
{
    (void)flags;
    for (CUcontext context = contexts + DEVICES; context < contexts + CONTEXT_LIMIT; context++) {
        if (__sync_bool_compare_and_swap(&context->references, 0, 1)) {
            context->device = dev;
            return cuCtxPushCurrent(*pctx = context);
        }
    }
    return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuCtxCreate(CUcontext *pctx, CUctxCreateParams *ctxCreateParams, unsigned flags,
                     CUdevice dev)
{
    return ctxCreateParams ? CUDA_ERROR_NOT_SUPPORTED : cuCtxCreate_v2(pctx, flags, dev);
}

static CUresult release(CUcontext context)
{
    if (failure == CUDA_ERROR_DEINITIALIZED)
        return failure;
    if (!context->references)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (__sync_sub_and_fetch(&context->references, 1) == 0)
        memory_clear(context);
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext ctx)
{
    depth -= ctx == current_context();
    return release(ctx);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    *pctx = &contexts[dev];
    contexts[dev].device = dev;
    __sync_fetch_and_add(&contexts[dev].references, 1);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    return release(&contexts[dev]);
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    memory_clear(&contexts[dev]);
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned Flags)
{
    return !peerContext || Flags ? CUDA_ERROR_INVALID_VALUE : driver_state();
}

CUresult cuCtxSynchronize(void)
{
    return driver_state();
}
