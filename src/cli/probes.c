#include "cli/probes.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include "base/memory.h"
#include "text/escape.h"

enum { HANDLE_LIMIT = 32, CL_PLATFORM_NAME = 0x902, CL_DEVICE_NAME = 0x102b };

static void print_name(struct text *out, void *library, const char *function, void *handle,
                       uint32_t query)
{
    int (*ask)(void *, uint32_t, size_t, void *, size_t *) = dlsym(library, function);
    char name[256] = "";
    if (ask)
        ask(handle, query, sizeof name - 1, name, NULL);
    text_safe(out, name);
}

static void use_opencl(void *library, struct text *out)
{
    int (*get_platforms)(uint32_t, void **, uint32_t *) = dlsym(library, "clGetPlatformIDs");
    int (*get_devices)(void *, uint64_t, uint32_t, void **, uint32_t *) =
        dlsym(library, "clGetDeviceIDs");
    void *platforms[HANDLE_LIMIT], *devices[HANDLE_LIMIT];
    uint32_t platform_count = 0;
    if (!get_platforms || !get_devices ||
        get_platforms(HANDLE_LIMIT, platforms, &platform_count) != 0 || !platform_count)
        text_add(out, "  no driver is installed; pocl-opencl-icd gives one for the CPU\n");
    for (uint32_t i = 0, count = 0; i < platform_count && i < HANDLE_LIMIT; i++, count = 0) {
        get_devices(platforms[i], UINT32_MAX, HANDLE_LIMIT, devices, &count);
        for (uint32_t j = 0; j < count && j < HANDLE_LIMIT; j++) {
            text_add(out, "  ");
            print_name(out, library, "clGetPlatformInfo", platforms[i], CL_PLATFORM_NAME);
            text_add(out, ": ");
            print_name(out, library, "clGetDeviceInfo", devices[j], CL_DEVICE_NAME);
            text_end_line(out);
        }
    }
}

static void use_unified_runtime(void *library, struct text *out)
{
    int (*start)(uint32_t, void *) = dlsym(library, "urLoaderInit");
    if (!start || start(0, NULL) != 0)
        text_add(out, "  it does not start\n");
}

#define NO_AUDITOR \
    "the dynamic loader did not take xputrace's auditor (LD_AUDIT), which needs glibc"

const struct probe probes[] = {
    {"opencl", "OpenCL", "libOpenCL.so.1", use_opencl,
     "install a loader and a driver, such as Debian's ocl-icd-libopencl1 and pocl-opencl-icd",
     "the loader did not load the layer, as it will not without a driver; else put ocl-icd 2.3 or "
     "later, or Khronos's loader, first on LD_LIBRARY_PATH"},
    {"ur", "SYCL and Unified Runtime", "libur_loader.so.0", use_unified_runtime,
     "source oneAPI's setvars.sh, or put its lib folder on LD_LIBRARY_PATH; a program that finds "
     "it by its own RPATH is traced all the same",
     "it did not load the hook; unset XPTI_FRAMEWORK_DISPATCHER, or use a build with tracing"},
    {"cuda", "CUDA", "libcuda.so.1", use_cuda,
     "install NVIDIA's driver; in a container, pass the GPU in", NO_AUDITOR},
    {"level-zero", "Level Zero", "libze_loader.so.1", use_level_zero,
     "install the loader, such as Debian's libze1, and the device's driver", NO_AUDITOR},
};

const size_t probe_count = COUNT_OF(probes);

int probe_run(const struct probe *probe)
{
    struct link_map *map;
    void *library = dlopen(probe->library, RTLD_LAZY);
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return PROBE_ABSENT;
    struct text out = text_to_file(STDOUT_FILENO);
    text_add(&out, "  ");
    text_safe(&out, map->l_name);
    text_end_line(&out);
    text_flush(&out);
    probe->use(library, &out);
    text_free(&out);
    return 0;
}
