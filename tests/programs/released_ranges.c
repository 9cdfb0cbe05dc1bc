/* For keep_released_files.py: NVTX's ranges and a mark, round a launch and a leak. */
#include "opencl_setup.h"

#include <nvtx3/nvToolsExt.h>

int main(void)
{
    nvtxRangeId_t whole = nvtxRangeStartA("whole");
    struct setup setup = setup_open();
    cl_kernel kernel = setup_kernel(&setup, "kernel void idle(void) {}", "idle");
    nvtxRangePushA("step");
    clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL);
    nvtxMarkA("launched");
    clCreateBuffer(setup.context, 0, 4096, NULL, NULL);
    clFinish(setup.queue);
    nvtxRangePop();
    clReleaseKernel(kernel);
    setup_close(&setup);
    nvtxRangeEnd(whole);
    return 0;
}
