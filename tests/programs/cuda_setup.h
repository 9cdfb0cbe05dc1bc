/* What the programs on the test driver of CUDA share: a context with streams, memory and
 * kernels. */
#pragma once

#include "../drivers/cuda/driver.h"
#include "scenario.h"

#define SUCCEED(call) require((call) == CUDA_SUCCESS, #call)
#define LAUNCH(kernel, blocks, stream, ...) \
    cuLaunchKernel(kernel, blocks, 1, 1, 32, 1, 1, 0, stream, (void *[]){__VA_ARGS__}, NULL)

enum { SIZE = 4096, HALF = SIZE / 2 };

struct view {
    size_t count;
    CUdeviceptr address;
};

/* modify(char *), inspect(const char *), move(char *, const char *) and by_value(view) */
static const char image[] =
    "_Z6modifyPc 8\n_Z7inspectPKc 8\n_Z4movePcPKc 8 8\n_Z8by_value4view 16\n"
    "_Z5rangePcS_ 8 8\n_Z7countedPcS_i 8 8 4\nmixed 1 4 8 16 4\nfault\nendless\n";

static CUcontext context;
static CUmodule module;
static CUfunction modify, inspect, move, by_value;
static CUstream stream, other_stream;
static CUevent event;
static CUdeviceptr buffer, other_buffer;
static char *pinned;

static inline CUfunction kernel_of(CUmodule owner, const char *name)
{
    CUfunction kernel;
    SUCCEED(cuModuleGetFunction(&kernel, owner, name));
    return kernel;
}

static void set_up(void)
{
    SUCCEED(cuInit(0));
    SUCCEED(cuDevicePrimaryCtxRetain(&context, 0));
    SUCCEED(cuCtxSetCurrent(context));
    SUCCEED(cuModuleLoadData(&module, image));
    modify = kernel_of(module, "_Z6modifyPc");
    inspect = kernel_of(module, "_Z7inspectPKc");
    move = kernel_of(module, "_Z4movePcPKc");
    by_value = kernel_of(module, "_Z8by_value4view");
    SUCCEED(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    SUCCEED(cuStreamCreate(&other_stream, CU_STREAM_NON_BLOCKING));
    SUCCEED(cuEventCreate(&event, 0));
    SUCCEED(cuMemAlloc(&buffer, SIZE));
    SUCCEED(cuMemAlloc(&other_buffer, SIZE));
    SUCCEED(cuMemAllocHost((void **)&pinned, SIZE));
}

/* The context stays, as a runtime's does, so what a scenario leaves in it is a leak. */
static void tear_down(void)
{
    cuCtxSynchronize();
    cuMemFreeHost(pinned);
    cuMemFree(buffer);
    cuMemFree(other_buffer);
    cuEventDestroy(event);
    cuStreamDestroy(stream);
    cuStreamDestroy(other_stream);
    cuModuleUnload(module);
}
