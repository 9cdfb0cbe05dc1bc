/* Kernel arguments that are unset, null or freed by the time of the launch, in OpenCL. */
#include "faults.h"

#include <stdint.h>

struct view {
    uint64_t count;
    void *address;
};

void argument_never_set(bool faulty)
{
    cl_kernel kernel = kernel_on("scale", buffer);
    if (!faulty)
        clSetKernelArg(kernel, 1, sizeof(int), &(int){2});
    // finds: unset-kernel-arg
    // says: scale
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

/* Local memory is set with a null value, which is no null pointer. */
void local_argument_never_set(bool faulty)
{
    cl_kernel kernel = kernel_on("stage", buffer);
    if (!faulty)
        clSetKernelArg(kernel, 1, 8, NULL);
    // finds: unset-kernel-arg
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void cloned_before_the_argument_was_set(bool faulty)
{
    cl_kernel kernel = faulty ? new_kernel("modify") : kernel_on("modify", buffer);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clEnqueueNDRangeKernel(queue, clone, 1, NULL, &one, NULL, NO_EVENTS); // finds: unset-kernel-arg
    clReleaseKernel(clone);
}

static cl_kernel created_in_bulk(const char *wanted)
{
    cl_uint count;
    clCreateKernelsInProgram(built_program(), MOST_KEPT, kept.kernels, &count);
    kept.kernel_count = count;
    for (cl_uint i = 0; i < count; i++) {
        char name[32];
        clGetKernelInfo(kept.kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        if (strcmp(name, wanted) == 0)
            return kept.kernels[i];
    }
    return NULL;
}

void unset_argument_of_a_kernel_created_in_bulk(bool faulty)
{
    cl_kernel kernel = created_in_bulk("scale");
    clSetKernelArg(kernel, 1, sizeof(int), &(int){2});
    if (!faulty)
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    // finds: unset-kernel-arg
    // says: scale
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void null_buffer_argument(bool faulty)
{
    cl_kernel kernel = kernel_on("modify", faulty ? NULL : buffer);
    // finds: null-pointer warning
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void null_svm_argument(bool faulty)
{
    cl_kernel kernel = new_kernel("modify");
    clSetKernelArgSVMPointer(kernel, 0, faulty ? NULL : new_block());
    // finds: null-pointer warning
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void argument_of_another_context(bool faulty)
{
    cl_context extra = new_context(), owner = faulty ? extra : context;
    cl_kernel kernel = new_kernel("modify");
    void *block = clSVMAlloc(owner, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSetKernelArgSVMPointer(kernel, 0, block);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: wrong-memory
    clFinish(queue);
    clSVMFree(owner, block);
    clReleaseContext(extra);
}

void zero_as_a_value(void)
{
    cl_kernel kernel = new_kernel("by_value");
    clSetKernelArg(kernel, 0, sizeof(struct view), &(struct view){0, NULL});
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void buffer_released_between_set_and_launch(bool faulty)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL); // related: allocated
    cl_kernel kernel = kernel_on("modify", memory);
    DRIVER(memory)->clRetainMemObject(memory);
    clReleaseMemObject(memory); // related: freed
    if (!faulty)
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: use-after-free
}

void svm_freed_between_set_and_launch(bool faulty)
{
    cl_kernel kernel = new_kernel("modify");
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSetKernelArgSVMPointer(kernel, 0, block + 256);
    if (faulty)
        clSVMFree(context, block);                                         // related: freed
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: use-after-free
    if (!faulty)
        keep_block(block);
}

/* Large blocks are mapped from the top down, so the second takes only the end of the first. */
void freed_block_partly_allocated_again(bool faulty)
{
    cl_kernel kernel = new_kernel("modify");
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 128 << 20, 0); // related: allocated
    clSVMFree(context, block);                                          // related: freed
    char *again = keep_block(clSVMAlloc(context, CL_MEM_READ_WRITE, 120 << 20, 0));
    REQUIRE(again > block && again < block + (128 << 20));
    clSetKernelArgSVMPointer(kernel, 0, faulty ? block : again);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: use-after-free
}

void clone_keeps_a_freed_argument(bool faulty)
{
    cl_kernel kernel = new_kernel("modify");
    void *live = new_block();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSetKernelArgSVMPointer(kernel, 0, block);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    clSVMFree(context, block); // related: freed
    clSetKernelArgSVMPointer(faulty ? kernel : clone, 0, live);
    clEnqueueNDRangeKernel(queue, clone, 1, NULL, &one, NULL, NO_EVENTS); // finds: use-after-free
    clReleaseKernel(clone);
}

void freed_argument_of_a_kernel_created_in_bulk(bool faulty)
{
    cl_kernel kernel = created_in_bulk("modify");
    void *live = new_block();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSetKernelArgSVMPointer(kernel, 0, faulty ? block : live);
    clSVMFree(context, block);                                             // related: freed
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: use-after-free
}

void freed_pointer_in_a_struct(bool faulty)
{
    cl_kernel kernel = new_kernel("by_value");
    void *live = new_block();
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0); // related: allocated
    clSetKernelArg(kernel, 0, sizeof(struct view), &(struct view){SIZE, faulty ? block : live});
    clSVMFree(context, block);                                             // related: freed
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS); // finds: use-after-free
}

/* Such a word may be padding, or any number. */
void word_in_a_struct_that_falls_inside_freed_memory(void)
{
    cl_kernel kernel = new_kernel("by_value");
    char *block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    clSVMFree(context, block);
    clSetKernelArg(kernel, 0, sizeof(struct view), &(struct view){SIZE, block + 24});
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
}

void stale_argument_that_is_never_launched(void)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    cl_kernel kernel = kernel_on("modify", memory);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
    clFinish(queue);
    clReleaseMemObject(memory);
}
