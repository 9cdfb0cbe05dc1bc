/* Pointers and counts that must not be followed. Each call has a null handle, so it is refused
 * before the runtime reads them. Prints each status. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "opencl_setup.h"

static void pass_everywhere(void *wild)
{
    cl_int status[5];
    clCreateKernel(NULL, wild, &status[0]);
    clCreateProgramWithSource(NULL, 3, wild, wild, &status[1]);
    clCreateProgramWithSource(NULL, 1, (const char **)&wild, NULL, &status[2]);
    clCreateImage(NULL, 0, wild, wild, NULL, &status[3]);
    clCreateCommandQueueWithProperties(NULL, NULL, wild, &status[4]);
    for (int i = 0; i < 5; i++)
        printf("%d ", status[i]);
    printf("%d ", clSetKernelArg(NULL, 0, 8, wild));
    printf("%d ", clGetDeviceInfo(NULL, CL_DEVICE_NAME, 64, wild, wild));
    printf("%d\n", clEnqueueNDRangeKernel(NULL, NULL, 3, wild, wild, wild, 2, wild, wild));
}

static void pass_absurd_counts(void *small)
{
    printf("%d ", clSetKernelArg(NULL, 0, SIZE_MAX, small));
    printf("%d ", clEnqueueMarkerWithWaitList(NULL, UINT32_MAX, small, NULL));
    printf("%d ",
           clEnqueueNDRangeKernel(NULL, NULL, UINT32_MAX, small, small, small, 0, NULL, NULL));
    printf("%p\n", (void *)clCreateProgramWithSource(NULL, UINT32_MAX, small, small, NULL));
}

int main(void)
{
    size_t page = getpagesize();
    struct setup setup = setup_open();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *guard = pages + page;
    memset(pages, 'x', page);
    mprotect(guard, page, PROT_NONE);

    pass_everywhere((void *)8);
    pass_everywhere((void *)0xdeadbeefdeadbeef);
    pass_everywhere((void *)(UINTPTR_MAX - 3));
    pass_everywhere(guard);
    pass_everywhere(guard - 5);
    size_t on_stack[2] = {1, 2};
    pass_absurd_counts(on_stack);
    pass_absurd_counts(guard - 16);

    setup_close(&setup);
    return 0;
}
