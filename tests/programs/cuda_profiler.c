/* A program with a profiler of its own, which starts after the first kernels or before all else. */
#include "cuda_setup.h"

#include <cupti_activity.h>

static int kernels_seen;

static void give(uint8_t **bytes, size_t *size, size_t *record_limit)
{
    *bytes = calloc(1, *size = 1 << 16);
    *record_limit = 0;
}

static void take(CUcontext unused, uint32_t stream_id, uint8_t *bytes, size_t size, size_t filled)
{
    (void)unused, (void)stream_id, (void)size;
    for (CUpti_Activity *record = NULL; !cuptiActivityGetNextRecord(bytes, filled, &record);)
        kernels_seen++;
    free(bytes);
}

static void ignore(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *call)
{
    (void)data, (void)domain, (void)id, (void)call;
}

static void start_profiler(void)
{
    CUpti_SubscriberHandle subscriber;
    REQUIRE(cuptiSubscribe(&subscriber, ignore, NULL) == CUPTI_SUCCESS);
    REQUIRE(cuptiActivityRegisterCallbacks(give, take) == CUPTI_SUCCESS);
    REQUIRE(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS);
}

__attribute__((constructor)) static void start_early(void)
{
    if (getenv("PROFILE_FROM_THE_START"))
        start_profiler();
}

void profiled(void)
{
    uint64_t time;
    REQUIRE(cuptiGetTimestamp(&time) == CUPTI_SUCCESS);
    for (int i = 0; i < 10; i++)
        SUCCEED(LAUNCH(inspect, 1, stream, &buffer));
    if (!getenv("PROFILE_FROM_THE_START"))
        start_profiler();
    for (int i = 0; i < 20; i++)
        SUCCEED(LAUNCH(modify, 1, stream, &buffer));
    SUCCEED(cuMemsetD8Async(buffer, 0, SIZE, stream));
    cuptiActivityFlushAll(0);
    printf("%d\n", kernels_seen);
}
