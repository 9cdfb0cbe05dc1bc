/* An OpenCL layer that shares nothing with the recorder, and counts the calls through each slot of
 * the dispatch table into the file $COUNTS. */
#include <CL/cl_layer.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SLOTS = 256 };

/* No function has more than 14 arguments, and all are integers or pointers. */
#define EACH_ARGUMENT(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n
typedef uintptr_t any_function(EACH_ARGUMENT(uintptr_t));

static any_function *const *below;
static uint64_t *counts;

/* clang-format off */
#define SIXTEEN(DO, x) DO(x##0) DO(x##1) DO(x##2) DO(x##3) DO(x##4) DO(x##5) DO(x##6) DO(x##7) \
                       DO(x##8) DO(x##9) DO(x##a) DO(x##b) DO(x##c) DO(x##d) DO(x##e) DO(x##f)
#define EACH_SLOT(DO) SIXTEEN(DO, 0x0) SIXTEEN(DO, 0x1) SIXTEEN(DO, 0x2) SIXTEEN(DO, 0x3) \
                      SIXTEEN(DO, 0x4) SIXTEEN(DO, 0x5) SIXTEEN(DO, 0x6) SIXTEEN(DO, 0x7) \
                      SIXTEEN(DO, 0x8) SIXTEEN(DO, 0x9) SIXTEEN(DO, 0xa) SIXTEEN(DO, 0xb)
/* clang-format on */

#define DEFINE_COUNTER(slot)                                    \
    static uintptr_t count_##slot(EACH_ARGUMENT(uintptr_t))     \
    {                                                           \
        __atomic_fetch_add(&counts[slot], 1, __ATOMIC_RELAXED); \
        return below[slot](EACH_ARGUMENT());                    \
    }
#define NAME_COUNTER(slot) count_##slot,

EACH_SLOT(DEFINE_COUNTER)
static any_function *const counters[SLOTS] = {EACH_SLOT(NAME_COUNTER)};

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (param_value && param_value_size >= sizeof(cl_layer_api_version))
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    int file = open(getenv("COUNTS"), O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, SLOTS * sizeof *counts) != 0)
        abort();
    counts = mmap(NULL, SLOTS * sizeof *counts, PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    below = (any_function *const *)target_dispatch;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = (const cl_icd_dispatch *)counters;
    return CL_SUCCESS;
}
