/* Launches of an empty kernel. It takes turns: see cuda_turns.py. */
#include "timing.h"

#include <stdlib.h>
#include <unistd.h>

__global__ void nothing()
{
}

static double launch(long count)
{
    double start = timing_now();
    while (count--)
        nothing<<<1, 1>>>();
    if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) {
        fputs("a launch failed\n", stderr);
        exit(1);
    }
    return timing_now() - start;
}

int main(int argc, char **argv)
{
    FILE *requests = argc == 3 ? fopen(argv[1], "r") : NULL;
    FILE *replies = requests ? fopen(argv[2], "w") : NULL;
    if (!replies) {
        fputs("usage: cuda_launches REQUESTS REPLIES\n", stderr);
        return 2;
    }
    setlinebuf(replies);
    launch(1000);
    fprintf(replies, "%d\n", getpid());
    for (long warm, count; fscanf(requests, "%ld %ld", &warm, &count) == 2;) {
        launch(warm);
        fprintf(replies, "%.0f\n", launch(count));
    }
    return 0;
}
