/* What the faults_*.cu files share. They make one program with faults.cu.
 *
 * `faults SCENARIO faulty|correct|clean` runs one exported function. One that takes `bool faulty`
 * has a faulty and a correct form; one that takes nothing is a correct program that resembles a
 * fault. cuda_scenarios.py reads what `check` must find from the comments in each. */
#pragma once

#include "require.h"

#include <cuda.h>
#include <cuda_runtime.h>

#define SCENARIO extern "C" void

/* For the few things that only the driver API has. The program is not linked to it. */
#define DRIVER(name) ((decltype(&name))driver_function(#name))

#if CUDA_VERSION < 13000
#define cudaGraphAddDependencies(graph, from, to, edges, count) \
    cudaGraphAddDependencies(graph, from, to, count)
#endif

enum { SIZE = 4096, HALF = SIZE / 2, KIB = 1024, MIB = 1024 * KIB };

constexpr cudaMemcpyKind UP = cudaMemcpyHostToDevice, DOWN = cudaMemcpyDeviceToHost,
                         ACROSS = cudaMemcpyDeviceToDevice;

struct view {
    size_t count;
    char *address;
};

/* Each has SIZE bytes, except that `pageable` has a MIB. */
extern char *buffer, *other_buffer, *pinned, *other_pinned, pageable[];
/* Only the last two are ordered with the legacy default stream. */
extern cudaStream_t stream, other_stream, blocking_stream, other_blocking_stream;
extern cudaEvent_t event, other_event;

__global__ void modify(char *data);
/* These two touch nothing, so a bad argument does no harm. */
__global__ void ignore(char *data);
__global__ void by_value(view data);

void *driver_function(const char *name);
/* Makes `later` wait for all that `earlier` has been given. */
void follow(cudaStream_t later, cudaStream_t earlier);
