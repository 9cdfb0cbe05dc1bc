/* The same work through the driver API, however that is reached: `driver_linked`, or
 * `driver_opened dlsym`, or `driver_opened cuGetProcAddress`, which asks as CUDA 12.0 does. */
#include "require.h"

#include <cuda.h>
#include <dlfcn.h>
#include <string.h>

enum { THREADS = 64, LAUNCHES = 10, QUESTIONS = 1000 };

static const char ptx[] = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry increase(.param .u64 data, .param .u32 amount)
{
    .reg .u64 %address;
    .reg .u32 %amount;
    ld.param.u64 %address, [data];
    ld.param.u32 %amount, [amount];
    red.add.u32 [%address], %amount;
    ret;
})";

#ifdef LINKED
#define CALL(name, ...) SUCCEED(name(__VA_ARGS__))

static void open_driver(const char *)
{
}

static void create_context(CUcontext *context)
{
#if CUDA_VERSION < 13000
    SUCCEED(cuCtxCreate(context, 0, 0));
#else
    SUCCEED(cuCtxCreate(context, NULL, 0, 0));
#endif
}
#else
/* cuda.h's macros add the version to a name, which dlsym needs and cuGetProcAddress does not. */
#define CALL(name, ...) SUCCEED(((decltype(&name))find(#name, QUOTED(name)))(__VA_ARGS__))
#define QUOTED(name) #name

static void *library;
static decltype(&cuGetProcAddress) get_address;

static void open_driver(const char *way)
{
    REQUIRE(way && (library = dlopen("libcuda.so.1", RTLD_NOW)));
    if (strcmp(way, "cuGetProcAddress") == 0)
        REQUIRE(get_address = (decltype(get_address))dlsym(library, "cuGetProcAddress_v2"));
}

static void *find(const char *name, const char *symbol)
{
    void *function = NULL;
    if (get_address)
        SUCCEED(get_address(name, &function, 12000, CU_GET_PROC_ADDRESS_DEFAULT, NULL));
    else
        function = dlsym(library, symbol);
    REQUIRE(function);
    return function;
}

/* CUDA 13 has other parameters here. */
static void create_context(CUcontext *context)
{
    using version_3 = CUresult (*)(CUcontext *, CUexecAffinityParam *, int, unsigned, CUdevice);
    SUCCEED(((version_3)find("cuCtxCreate", "cuCtxCreate_v3"))(context, NULL, 0, 0, 0));
}
#endif

int main(int, char **argv)
{
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr data;
    unsigned sum = 7, amount = 3;
    open_driver(argv[1]);
    CALL(cuInit, 0);
    create_context(&context);
    for (int i = 0; i < QUESTIONS; i++)
        CALL(cuCtxGetCurrent, &context);
    CALL(cuModuleLoadData, &module, ptx);
    CALL(cuModuleGetFunction, &kernel, module, "increase");
    CALL(cuMemAlloc, &data, 1234);
    CALL(cuMemcpyHtoD, data, &sum, sizeof sum);
    void *arguments[] = {&data, &amount};
    for (int i = 0; i < LAUNCHES; i++)
        CALL(cuLaunchKernel, kernel, 1, 1, 1, THREADS, 1, 1, 0, NULL, arguments, NULL);
    CALL(cuCtxSynchronize, );
    CALL(cuMemcpyDtoH, &sum, data, sizeof sum);
    printf("checksum %u\n", sum);
    /* This frees the memory and the module. */
    CALL(cuCtxDestroy, context);
    return 0;
}
