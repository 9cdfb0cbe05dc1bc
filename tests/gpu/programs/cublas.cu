/* Matrix products with cuBLAS, on small whole numbers so that every sum is exact. */
#include "require.h"

#include <cublas_v2.h>

enum { SIDE = 256, COUNT = SIDE * SIDE };

static float host[COUNT];

int main()
{
    const float one = 1;
    float *input, *sum, checksum;
    cublasHandle_t handle;
    cudaStream_t stream;
    for (int i = 0; i < COUNT; i++)
        host[i] = (float)(i % 3 - 1);
    SUCCEED(cudaMalloc(&input, sizeof host));
    SUCCEED(cudaMalloc(&sum, sizeof host));
    SUCCEED(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SUCCEED(cublasCreate(&handle));
    SUCCEED(cublasSetStream(handle, stream));
    SUCCEED(cublasSetMatrixAsync(SIDE, SIDE, sizeof(float), host, SIDE, input, SIDE, stream));
    SUCCEED(cudaMemsetAsync(sum, 0, sizeof host, stream));
    for (int round = 0; round < 20; round++) {
        SUCCEED(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, SIDE, SIDE, SIDE, &one, input, SIDE,
                            input, SIDE, &one, sum, SIDE));
        SUCCEED(cublasSaxpy(handle, COUNT, &one, input, 1, sum, 1));
    }
    SUCCEED(cublasSasum(handle, SIDE, sum, 1, &checksum));
    printf("checksum %.1f\n", checksum);
    cublasDestroy(handle);
    cudaStreamDestroy(stream);
    cudaFree(input);
    return cudaFree(sum);
}
