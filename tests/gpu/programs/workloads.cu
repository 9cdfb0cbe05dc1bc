/* Correct programs on the static runtime, whose counts and sizes the tests know. */
#include "require.h"

#include <nvtx3/nvToolsExt.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { BLOCKS = 256, THREADS = 128, COUNT = BLOCKS * THREADS };

static unsigned host[COUNT], *data;

__global__ void advance(unsigned *values, unsigned step)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * 31 + i + step;
}

static void launch(int times, cudaStream_t stream = 0)
{
    for (int step = 0; step < times; step++)
        advance<<<BLOCKS, THREADS, 0, stream>>>(data, step);
    SUCCEED(cudaGetLastError());
}

static void replay(int kernels, int times)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    SUCCEED(cudaStreamCreate(&stream));
    SUCCEED(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch(kernels, stream);
    SUCCEED(cudaStreamEndCapture(stream, &graph));
    SUCCEED(cudaGraphInstantiate(&executable, graph));
    while (times--)
        SUCCEED(cudaGraphLaunch(executable, stream));
    SUCCEED(cudaStreamSynchronize(stream));
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
}

static void work()
{
    SUCCEED(cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice));
    nvtxRangePushA("whole-run");
    launch(900);
    nvtxRangePushA("replayed-part");
    replay(10, 10);
    nvtxRangePop();
    nvtxRangePop();
    SUCCEED(cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost));
    unsigned checksum = 0;
    for (unsigned value : host)
        checksum = checksum * 33 + value;
    printf("checksum %08x\n", checksum);
}

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}

// The last kernel is still running at the kill, so CUPTI never hands its buffer over.
static void get_killed()
{
    launch(1000);
    SUCCEED(cudaDeviceSynchronize());
    spin<<<1, 1>>>(2000000000);
    usleep(150000);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    SUCCEED(cudaMalloc(&data, sizeof host));
    if (argc > 1 && strcmp(argv[1], "killed") == 0)
        get_killed();
    work();
    return cudaFree(data);
}
