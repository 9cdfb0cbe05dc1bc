/* A stand-in for libcupti.so.13, with the layouts of the real headers. It serves one subscriber.
 * A kernel takes a microsecond for each block, and a copy or a fill a nanosecond for each byte. */
#include "driver.h"

#include <cupti_activity.h>
#include <cupti_driver_cbid.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NAMED(function) [CUPTI_DRIVER_TRACE_CBID_##function] = #function

static const char *const names[CUPTI_DRIVER_TRACE_CBID_SIZE] = {
    NAMED(cuInit),          NAMED(cuLaunchKernel),       NAMED(cuLaunchKernelEx),
    NAMED(cuGraphLaunch),   NAMED(cuMemcpyHtoD_v2),      NAMED(cuMemcpyHtoDAsync_v2),
    NAMED(cuMemcpyDtoH_v2), NAMED(cuMemcpyDtoDAsync_v2), NAMED(cuMemcpyBatchAsync_v2),
    NAMED(cuMemsetD8Async),
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct CUpti_Subscriber_st {
    CUpti_CallbackFunc callback;
    void *data;
    bool wants[CUPTI_DRIVER_TRACE_CBID_SIZE];
} only;
static bool is_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static struct buffer {
    uint8_t *bytes;
    size_t size, filled;
    bool is_unfinished;
} lent;

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static size_t size_of(CUpti_ActivityKind kind)
{
    return kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? sizeof(CUpti_ActivityKernel11)
           : kind == CUPTI_ACTIVITY_KIND_MEMCPY          ? sizeof(CUpti_ActivityMemcpy6)
                                                         : sizeof(CUpti_ActivityMemset4);
}

static void hand_back(void)
{
    if (lent.bytes)
        complete(NULL, 0, lent.bytes, lent.size, lent.filled);
    lent = (struct buffer){0};
}

/* The kind comes last, since the buffer may be read meanwhile. */
static void store(CUpti_ActivityKind kind, const void *record)
{
    size_t size = size_of(kind), limit;
    if (!is_enabled[kind] || !request)
        return;
    if (lent.filled + size > lent.size) {
        hand_back();
        request(&lent.bytes, &lent.size, &limit);
    }
    memcpy(lent.bytes + lent.filled, record, size);
    __atomic_store_n((uint32_t *)(lent.bytes + lent.filled), kind, __ATOMIC_RELEASE);
    lent.filled += size;
}

/* A record's name outlives the kernel's module. */
static const char *lasting(const char *name)
{
    static char *known[64];
    char **place = known;
    while (*place && strcmp(*place, name) != 0)
        place++;
    return *place ? *place : (*place = strdup(name));
}

static void measure(const struct work *work, uint32_t correlation)
{
    uint64_t start = now(), end = start + work->size * (work->kernel ? 1000 : 1);
    while (now() < end)
        continue;
    if (work->kernel) {
        bool ends = strcmp(work->kernel, "endless") != 0;
        store(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
              &(CUpti_ActivityKernel11){.start = ends ? start : 0,
                                        .end = ends ? end : 0,
                                        .correlationId = correlation,
                                        .name = lasting(work->kernel)});
        lent.is_unfinished |= !ends;
    } else if (work->is_fill) {
        store(CUPTI_ACTIVITY_KIND_MEMSET,
              &(CUpti_ActivityMemset4){
                  .bytes = work->size, .start = start, .end = end, .correlationId = correlation});
    } else {
        uint8_t kind = work->from_host ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                       : work->to_host ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                       : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD;
        store(CUPTI_ACTIVITY_KIND_MEMCPY, &(CUpti_ActivityMemcpy6){.copyKind = kind,
                                                                   .bytes = work->size,
                                                                   .start = start,
                                                                   .end = end,
                                                                   .correlationId = correlation});
    }
}

static void call_back(const char *function, uint32_t correlation, CUpti_ApiCallbackSite site)
{
    CUpti_CallbackData data = {
        .callbackSite = site, .functionName = function, .correlationId = correlation};
    for (uint32_t id = 0; id < CUPTI_DRIVER_TRACE_CBID_SIZE; id++)
        if (only.wants[id] && names[id] && strcmp(names[id], function) == 0)
            only.callback(only.data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

static void observe(const struct work *work)
{
    static uint32_t last;
    static __thread uint32_t correlation;
    pthread_mutex_lock(&lock);
    if (!work->continues_call)
        call_back(work->function, correlation = ++last, CUPTI_API_ENTER);
    measure(work, correlation);
    if (!work->continues_call)
        call_back(work->function, correlation, CUPTI_API_EXIT);
    pthread_mutex_unlock(&lock);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (only.callback || getenv("TEST_CUPTI_IS_TAKEN"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    only = (struct CUpti_Subscriber_st){.callback = callback, .data = userdata};
    *subscriber = &only;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber)
{
    pthread_mutex_lock(&lock);
    *subscriber = (struct CUpti_Subscriber_st){0};
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE ||
        !names[cbid])
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = names[cbid];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    subscriber->wants[cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp)
{
    *timestamp = now();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request = funcBufferRequested;
    complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (getenv("TEST_CUPTI_REFUSES"))
        return CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    testDriverObserve(observe);
    is_enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    is_enabled[kind] = false;
    return CUPTI_SUCCESS;
}

/* Like the real one, it calls the driver, and keeps a buffer with work that has not ended. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    int version;
    cuDriverGetVersion(&version);
    pthread_mutex_lock(&lock);
    if (!lent.is_unfinished || flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
        hand_back();
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + size_of((*record)->kind) : buffer;
    if (next >= buffer + validBufferSizeBytes ||
        !__atomic_load_n((uint32_t *)next, __ATOMIC_ACQUIRE))
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}
