/* Asks the runtime, once for each new object, for what the calls themselves do not say. */
#include "recorder/opencl/layer.h"

#include <errno.h>
#include <sys/mman.h>

/* A runtime need answer only for a program that was built from source with -cl-kernel-arg-info. */
static void note_arguments(uint64_t kernel, uint32_t count)
{
    int32_t (*ask)(uint64_t, uint32_t, uint32_t, size_t, void *, size_t *) =
        layer_real("clGetKernelArgInfo");
    for (uint32_t i = 0; ask && i < count; i++) {
        uint32_t space, access;
        uint64_t type;
        if (ask(kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL) !=
            CL_SUCCESS)
            return;
        bool is_constant = space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
        if ((space == CL_KERNEL_ARG_ADDRESS_GLOBAL || is_constant) &&
            ask(kernel, i, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type, &type, NULL) == CL_SUCCESS &&
            ask(kernel, i, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL) ==
                CL_SUCCESS)
            opencl_note_argument_facts(kernel, i,
                                       is_constant || (type & CL_KERNEL_ARG_TYPE_CONST) ||
                                           access == CL_KERNEL_ARG_ACCESS_READ_ONLY);
    }
}

void opencl_made_kernel(uint64_t handle)
{
    int saved = errno;
    info_function *ask = layer_real("clGetKernelInfo");
    size_t size = 0;
    uint32_t arguments = 0;
    char short_name[256];
    if (ask(handle, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL) == CL_SUCCESS &&
        ask(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) == CL_SUCCESS) {
        char *name = size <= sizeof short_name ? short_name : storage_pages(size);
        if (name && ask(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL) == CL_SUCCESS)
            opencl_note_kernel_facts(handle, name, arguments);
        note_arguments(handle, arguments);
        if (name && name != short_name)
            munmap(name, size);
    }
    errno = saved;
}

void opencl_made_image(uint64_t handle)
{
    int saved = errno;
    info_function *ask_memory = layer_real("clGetMemObjectInfo");
    info_function *ask_image = layer_real("clGetImageInfo");
    size_t size, element_size;
    if (ask_memory(handle, CL_MEM_SIZE, sizeof size, &size, NULL) == CL_SUCCESS &&
        ask_image(handle, CL_IMAGE_ELEMENT_SIZE, sizeof element_size, &element_size, NULL) ==
            CL_SUCCESS)
        opencl_note_image_facts(handle, size, element_size);
    errno = saved;
}

void opencl_made_queue(uint64_t handle)
{
    int saved = errno;
    info_function *ask_queue = layer_real("clGetCommandQueueInfo"),
                  *ask = layer_real("clGetDeviceInfo");
    uint64_t device, type;
    uint32_t compute_units, shares_memory = 0;
    if (ask_queue(handle, CL_QUEUE_DEVICE, sizeof device, &device, NULL) == CL_SUCCESS &&
        ask(device, CL_DEVICE_TYPE, sizeof type, &type, NULL) == CL_SUCCESS &&
        ask(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof compute_units, &compute_units, NULL) ==
            CL_SUCCESS) {
        ask(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof shares_memory, &shares_memory, NULL);
        char name[256] = "";
        ask(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
        opencl_note_queue_facts(handle, type, compute_units, shares_memory, name);
    }
    errno = saved;
}

/* True if the device had a log. */
static bool note_build_log(uint64_t program, uint64_t device)
{
    int32_t (*ask)(uint64_t, uint64_t, uint32_t, size_t, void *, size_t *) =
        layer_real("clGetProgramBuildInfo");
    size_t size = 0;
    if (ask(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS || size <= 1)
        return false;
    char *log = storage_pages(size + 1);
    if (log && ask(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS)
        opencl_note_build_facts(program, log);
    if (log)
        munmap(log, size + 1);
    return true;
}

/* After any other failure the handle itself may be wild. */
static bool is_failed_build(uint32_t status)
{
    return status == (uint32_t)CL_BUILD_PROGRAM_FAILURE ||
           status == (uint32_t)CL_COMPILE_PROGRAM_FAILURE ||
           status == (uint32_t)CL_LINK_PROGRAM_FAILURE ||
           status == (uint32_t)CL_INVALID_BUILD_OPTIONS;
}

void opencl_built(uint64_t program, uint32_t status, uint64_t callback)
{
    enum { DEVICE_LIMIT = 64 };
    /* With a callback, the build may still run, or the callback have released the program. */
    if (!program || !(status == CL_SUCCESS ? !callback : is_failed_build(status)))
        return;
    int saved = errno;
    info_function *ask = layer_real("clGetProgramInfo");
    uint64_t devices[DEVICE_LIMIT];
    size_t size = 0;
    if (ask(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &size) == CL_SUCCESS)
        for (size_t i = 0; i < size / sizeof devices[0] && !note_build_log(program, devices[i]);
             i++)
            continue;
    errno = saved;
}
