#include "cli/probes.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include "base/memory.h"
#include "text/escape.h"

enum { HANDLE_LIMIT = 32 };
enum { CL_PLATFORM_NAME = 0x902, CL_DEVICE_NAME = 0x102b, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES = 3 };

static void print_line(struct text *out, const char *line)
{
    text_add(out, "  ");
    text_safe(out, line);
    text_end_line(out);
}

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

static void use_cuda(void *library, struct text *out)
{
    int (*start)(unsigned) = dlsym(library, "cuInit");
    int (*get_count)(int *) = dlsym(library, "cuDeviceGetCount");
    int (*get_device)(int *, int) = dlsym(library, "cuDeviceGet");
    int (*get_name)(char *, int, int) = dlsym(library, "cuDeviceGetName");
    int status = start ? start(0) : -1, count = 0, device;
    if (status || !get_count || !get_device || !get_name || get_count(&count) != 0)
        text_format(out, "  it does not start (status %d); see whether nvidia-smi finds a GPU\n",
                    status);
    for (int i = 0; i < count; i++) {
        char name[256] = "";
        if (get_device(&device, i) == 0)
            get_name(name, sizeof name - 1, device);
        print_line(out, name);
    }
}

/* ze_device_properties_t */
struct device_properties {
    uint32_t type;
    void *next;
    char figures[96], name[256];
};

static void use_level_zero(void *library, struct text *out)
{
    int (*start)(uint32_t) = dlsym(library, "zeInit");
    int (*get_drivers)(uint32_t *, void **) = dlsym(library, "zeDriverGet");
    int (*get_devices)(void *, uint32_t *, void **) = dlsym(library, "zeDeviceGet");
    int (*ask)(void *, struct device_properties *) = dlsym(library, "zeDeviceGetProperties");
    void *drivers[HANDLE_LIMIT], *devices[HANDLE_LIMIT];
    uint32_t driver_count = HANDLE_LIMIT;
    if (!start || !get_drivers || !get_devices || !ask || start(0) != 0 ||
        get_drivers(&driver_count, drivers) != 0 || !driver_count) {
        text_add(out, "  no driver found a device\n");
        return;
    }
    for (uint32_t i = 0; i < driver_count && i < HANDLE_LIMIT; i++) {
        uint32_t count = HANDLE_LIMIT;
        if (get_devices(drivers[i], &count, devices) != 0)
            continue;
        for (uint32_t j = 0; j < count && j < HANDLE_LIMIT; j++) {
            struct device_properties properties = {.type = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
            ask(devices[j], &properties);
            properties.name[sizeof properties.name - 1] = '\0';
            print_line(out, properties.name);
        }
    }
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
    print_line(&out, map->l_name);
    text_flush(&out);
    probe->use(library, &out);
    text_free(&out);
    return 0;
}
