/* CUPTI's own list of the kernels that ran, with no part of xputrace in it. The driver loads this
 * from CUDA_INJECTION64_PATH, and it adds a line for each kernel to the file $KERNEL_LIST. */
#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_SIZE = 4 << 20 };

static FILE *list;

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = (uint8_t *)calloc(1, BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *most_records = 0;
}

static void take_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t filled)
{
    CUpti_Activity *record = NULL;
    while (cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS)
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            fprintf(list, "%s\n", ((CUpti_ActivityKernel10 *)record)->name);
    fflush(list);
    free(buffer);
}

static void flush()
{
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

extern "C" int InitializeInjection()
{
    list = fopen(getenv("KERNEL_LIST"), "a");
    if (!list || cuptiActivityRegisterCallbacks(give_buffer, take_buffer) != CUPTI_SUCCESS ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS) {
        fputs("kernel_counter: cannot start\n", stderr);
        abort();
    }
    atexit(flush);
    return 1;
}
