/* Launches inside NVTX's ranges, and outside them. */
#include "opencl_setup.h"

#include <nvtx3/nvToolsExt.h>

static void launch(const struct setup *setup, cl_kernel kernel)
{
    size_t one = 1;
    clEnqueueNDRangeKernel(setup->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
}

int main(void)
{
    struct setup setup = setup_open();
    cl_kernel kernel = setup_kernel(&setup, "kernel void idle(void) {}", "idle");
    launch(&setup, kernel);
    for (int step = 0; step < 3; step++) {
        nvtxRangePushA("step");
        launch(&setup, kernel);
        nvtxRangePushA("inner");
        launch(&setup, kernel);
        launch(&setup, kernel);
        nvtxRangePop();
        nvtxRangePop();
    }
    nvtxRangePushA("never closed");
    clFinish(setup.queue);
    clReleaseKernel(kernel);
    setup_close(&setup);
    return 0;
}
