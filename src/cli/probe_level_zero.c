#include "cli/probes.h"

#include <dlfcn.h>

#include "text/escape.h"

enum { HANDLE_LIMIT = 32, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES = 3 };

/* ze_device_properties_t */
struct device_properties {
    uint32_t type;
    void *next;
    char figures[96], name[256];
};

void use_level_zero(void *library, struct text *out)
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
            text_add(out, "  ");
            text_safe(out, properties.name);
            text_end_line(out);
        }
    }
}
