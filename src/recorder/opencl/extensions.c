/* An address look-up leads straight into the driver, past every layer. So the program is handed a
 * wrapper in its place. */
#include "recorder/opencl/layer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

/* cl_name_version */
struct named_version {
    uint32_t version;
    char name[64];
};

enum { EXTENSION_LIMIT = 1024, MAJOR_SHIFT = 22, MINOR_SHIFT = 12 };

static uint32_t parse_version(const char *text)
{
    char *rest;
    uint32_t major = strtoul(text, &rest, 10), minor = strtoul(rest + 1, &rest, 10);
    return major << MAJOR_SHIFT | minor << MINOR_SHIFT | strtoul(rest + 1, NULL, 10);
}

static uint32_t device_version(uint64_t device, const char *extension)
{
    info_function *ask = layer_real("clGetDeviceInfo");
    size_t room = EXTENSION_LIMIT * sizeof(struct named_version), size = 0;
    struct named_version *list = storage_pages(room);
    uint32_t version = 0;
    if (!list)
        return 0;
    if (ask(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, room, list, &size) == CL_SUCCESS)
        for (size_t i = 0; i < size / sizeof *list; i++)
            if (strncmp(list[i].name, extension, sizeof list[i].name) == 0)
                version = list[i].version;
    munmap(list, room);
    return version;
}

/* 0 if no device of the platform tells. */
static uint32_t extension_version(uint64_t platform, const char *extension)
{
    enum { DEVICE_LIMIT = 16 };
    int32_t (*get_devices)(uint64_t, uint64_t, uint32_t, uint64_t *, uint32_t *) =
        layer_real("clGetDeviceIDs");
    uint64_t devices[DEVICE_LIMIT];
    uint32_t count = 0, version = 0;
    int saved = errno;
    if (get_devices(platform, CL_DEVICE_TYPE_ALL, DEVICE_LIMIT, devices, &count) == CL_SUCCESS)
        for (uint32_t i = 0; i < count && i < DEVICE_LIMIT && !version; i++)
            version = device_version(devices[i], extension);
    errno = saved;
    return version;
}

/* A wrapper with the wrong signature would drop an argument, so none is better than a guess. */
static bool has_signature(const struct wrapper *wrapper, uint64_t platform)
{
    if (!wrapper->since && !wrapper->before)
        return true;
    uint32_t version = extension_version(platform, wrapper->extension);
    return version && (!wrapper->since || version >= parse_version(wrapper->since)) &&
           (!wrapper->before || version < parse_version(wrapper->before));
}

void opencl_resolved(uint64_t *address, uint64_t name, uint64_t platform)
{
    /* For a function that has a slot, the loader returns its own entry, which comes to the layer.
     */
    for (const struct wrapper *wrapper = opencl_wrappers; *address && wrapper->name; wrapper++) {
        if (wrapper->slot < 0 && strcmp(wrapper->name, (const char *)name) == 0 &&
            has_signature(wrapper, platform)) {
            *address = (uint64_t)wrapper_claim(wrapper, (void *)*address);
            return;
        }
    }
}
