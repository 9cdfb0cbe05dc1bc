#include <dlfcn.h>

#include "cli/probes.h"
#include "text/escape.h"

void use_cuda(void *library, struct text *out)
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
        text_add(out, "  ");
        text_safe(out, name);
        text_end_line(out);
    }
}
