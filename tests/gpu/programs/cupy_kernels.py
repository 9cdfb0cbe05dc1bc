"""CuPy's own kernels, a raw one, and cuBLAS, on whole numbers so that every sum is exact."""

import cupy
import numpy

SIDE = 128
SOURCE = """extern "C" __global__ void increase(double *data) {
    data[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}"""

increase = cupy.RawKernel(SOURCE, "increase")
with cupy.cuda.Stream(non_blocking=True):
    matrix = cupy.asarray(numpy.arange(SIDE * SIDE, dtype=float).reshape(SIDE, SIDE))
    for _ in range(20):
        matrix = (matrix @ matrix.T) % 7
        increase((SIDE,), (SIDE,), (matrix,))
    print("checksum", matrix.sum().item())
