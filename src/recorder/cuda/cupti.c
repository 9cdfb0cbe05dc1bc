#include "recorder/cuda/cupti.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "recorder/cuda/hook.h"

struct cupti cupti;

/* In a toolkit, where the loader does not look by itself. */
static bool load_from(const char *root, const char *name)
{
    static const char *const folders[] = {"lib64", "extras/CUPTI/lib64", "lib"};
    static char path[PATH_MAX];
    for (size_t i = 0; root && i < sizeof folders / sizeof folders[0]; i++) {
        snprintf(path, sizeof path, "%s/%s/%s", root, folders[i], name);
        if (dlopen(path, RTLD_LAZY))
            return true;
    }
    return false;
}

/* None newer than the driver, which it would refuse. */
static void load(void)
{
    enum { OLDEST = 12 };
    uint32_t (*get_version)(int *) = cuda_real("cuDriverGetVersion");
    int version = 0;
    if (get_version)
        get_version(&version);
    for (int major = version / 1000; major >= OLDEST; major--) {
        char name[32];
        snprintf(name, sizeof name, "libcupti.so.%d", major);
        if (dlopen(name, RTLD_LAZY) || load_from(getenv("CUDA_HOME"), name) ||
            load_from(getenv("CUDA_PATH"), name) || load_from("/usr/local/cuda", name))
            break;
    }
    /* The program must not find a message of ours there. */
    dlerror();
}

#define FIND(name) (cupti.name = binding_real(library, "cupti" #name))

bool cupti_open(void)
{
    if (!binding_library(GATE_CUPTI))
        load();
    const struct gate_library *library = binding_library(GATE_CUPTI);
    if (!library || !FIND(Subscribe))
        return false;
    binding_keep_loaded(cupti.Subscribe);
    return FIND(Unsubscribe) && FIND(GetCallbackName) && FIND(EnableCallback) &&
           FIND(GetTimestamp) && FIND(ActivityRegisterCallbacks) && FIND(ActivityEnable) &&
           FIND(ActivityDisable) && FIND(ActivityFlushAll) && FIND(ActivityGetNextRecord);
}
