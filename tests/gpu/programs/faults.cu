/* The memory, streams and kernels of the scenarios, and main(). */
#include "faults.cuh"

#include <dlfcn.h>
#include <string.h>

char *buffer, *other_buffer, *pinned, *other_pinned, pageable[MIB];
cudaStream_t stream, other_stream, blocking_stream, other_blocking_stream;
cudaEvent_t event, other_event;

/* Blocks are handed out back to back. The odd size of this one keeps a scenario's first block from
 * starting where another ends. */
static char *spacer;

__global__ void modify(char *data)
{
    data[threadIdx.x]++;
}

__global__ void ignore(char *)
{
}

__global__ void by_value(view)
{
}

void *driver_function(const char *name)
{
    void *function = NULL;
    SUCCEED(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
    REQUIRE(function);
    return function;
}

void follow(cudaStream_t later, cudaStream_t earlier)
{
    SUCCEED(cudaEventRecord(other_event, earlier));
    SUCCEED(cudaStreamWaitEvent(later, other_event));
}

static void set_up()
{
    SUCCEED(cudaMalloc(&buffer, SIZE));
    SUCCEED(cudaMalloc(&other_buffer, SIZE));
    SUCCEED(cudaMalloc(&spacer, 100));
    SUCCEED(cudaMallocHost(&pinned, SIZE));
    SUCCEED(cudaMallocHost(&other_pinned, SIZE));
    SUCCEED(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SUCCEED(cudaStreamCreateWithFlags(&other_stream, cudaStreamNonBlocking));
    SUCCEED(cudaStreamCreate(&blocking_stream));
    SUCCEED(cudaStreamCreate(&other_blocking_stream));
    SUCCEED(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    SUCCEED(cudaEventCreateWithFlags(&other_event, cudaEventDisableTiming));
}

static void tear_down()
{
    SUCCEED(cudaDeviceSynchronize());
    cudaEventDestroy(event);
    cudaEventDestroy(other_event);
    cudaStreamDestroy(stream);
    cudaStreamDestroy(other_stream);
    cudaStreamDestroy(blocking_stream);
    cudaStreamDestroy(other_blocking_stream);
    cudaFreeHost(pinned);
    cudaFreeHost(other_pinned);
    cudaFree(buffer);
    cudaFree(other_buffer);
    cudaFree(spacer);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    void *scenario = dlsym(RTLD_DEFAULT, argv[1]);
    REQUIRE(scenario);
    bool faulty = strcmp(argv[2], "faulty") == 0;
    set_up();
    if (strcmp(argv[2], "clean") == 0)
        ((void (*)())scenario)();
    else
        ((void (*)(bool))scenario)(faulty);
    tear_down();
    cudaError_t status = cudaGetLastError();
    puts(cudaGetErrorName(status));
    REQUIRE(faulty || status == cudaSuccess);
    return 0;
}
