/* Launches of an empty kernel. It takes turns: see turns.py. */
#include "turns.h"

__global__ void nothing()
{
}

static double launch(long count)
{
    double start = nanoseconds_now();
    while (count--)
        nothing<<<1, 1>>>();
    if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) {
        fputs("a launch failed\n", stderr);
        exit(1);
    }
    return nanoseconds_now() - start;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: cuda_launches REQUESTS REPLIES\n", stderr);
        return 2;
    }
    launch(1000);
    take_turns(argv + 1, launch);
    return 0;
}
