/* The driver, its device and its contexts. */
#include "driver.h"

#include <stdio.h>
#include <time.h>

#define ANSWER(type, ...) \
    (*properties = (type){properties->stype, properties->pNext, __VA_ARGS__}, ZE_RESULT_SUCCESS)

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;
static struct object the_driver, the_device;

bool is_asked(const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "TEST_DRIVER_IS_%s", word);
    const char *value = getenv(name);
    return value && *value;
}

void *object_new(size_t size, void *parent)
{
    struct object *object = calloc(1, size);
    if ((object->parent = parent))
        __atomic_add_fetch(&object->parent->children, 1, __ATOMIC_RELAXED);
    return object;
}

ze_result_t object_destroy(void *handle)
{
    struct object *object = handle;
    REQUIRE_LIVE(object);
    object->is_destroyed = true;
    if (object->parent)
        __atomic_sub_fetch(&object->parent->children, 1, __ATOMIC_RELAXED);
    return ZE_RESULT_SUCCESS;
}

/* A kernel's timestamp wraps a fiftieth of a second after the first look at the clock. */
uint64_t device_ticks(void)
{
    static uint64_t offset;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t ticks = (now.tv_sec * 1000000000ULL + now.tv_nsec) / (1000000000 / TICKS_PER_SECOND);
    if (!offset)
        offset = (3ULL << KERNEL_TIMESTAMP_BITS) - TICKS_PER_SECOND / 50 - ticks;
    return (ticks + offset) % (1ULL << TIMESTAMP_BITS);
}

/* True if the caller wants the one answer itself. */
static bool has_one(uint32_t *count, const void *answers)
{
    bool is_wanted = *count && answers;
    *count = 1;
    return is_wanted;
}

static ze_result_t succeed(void)
{
    return ZE_RESULT_SUCCESS;
}

static ze_result_t has_none(void *handle, uint32_t *count, void *answers)
{
    *count = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    if (has_one(count, drivers))
        *drivers = (void *)&the_driver;
    return ZE_RESULT_SUCCESS;
}

TABLE(Global, global)
{
    table->pfnInit = (void *)succeed;
    SET_LATER(table, version, 10, 1, get_drivers);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_version(ze_driver_handle_t driver, ze_api_version_t *version)
{
    *version = ZE_MAKE_VERSION(1, 13);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver,
                                         ze_driver_properties_t *properties)
{
    return ANSWER(ze_driver_properties_t, .driverVersion = 1 << 24 | 6 << 16 | 35000);
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count,
                                  ze_driver_extension_properties_t *extensions)
{
    static const ze_driver_extension_properties_t all[] = {
        {"ZE_experimental_event_pool_counter_based", ZE_MAKE_VERSION(1, 0)},
        {ZE_GLOBAL_OFFSET_EXP_NAME, ZE_MAKE_VERSION(1, 0)},
    };
    if (extensions && *count * sizeof *all >= sizeof all)
        memcpy(extensions, all, sizeof all);
    *count = sizeof all / sizeof *all;
    return ZE_RESULT_SUCCESS;
}

/* No description has it, so its arguments must arrive as they are. */
static ze_result_t sum(int a, int b, int c, int d, int e, int f, int g, double h, double *result)
{
    *result = a + b + c + d + e + f + g + h;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t look_up(ze_driver_handle_t driver, const char *name, void **address)
{
    *address = strcmp(name, "zexCounterBasedEventCreate") == 0 ? (void *)create_counter_event
               : strcmp(name, "zexTestSum") == 0               ? (void *)sum
                                                               : NULL;
    return *address ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

TABLE(Driver, driver)
{
    table->pfnGet = get_drivers;
    table->pfnGetApiVersion = get_version;
    table->pfnGetProperties = get_driver_properties;
    table->pfnGetExtensionProperties = get_extensions;
    table->pfnGetExtensionFunctionAddress = look_up;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count,
                               ze_device_handle_t *devices)
{
    if (has_one(count, devices))
        *devices = (void *)&the_device;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    bool in_ticks = properties->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
    return ANSWER(ze_device_properties_t, is_asked("NPU") ? ZE_DEVICE_TYPE_VPU : ZE_DEVICE_TYPE_GPU,
                  .vendorId = 0x8086, .coreClockRate = 1000, .maxMemAllocSize = 1 << 30,
                  .numThreadsPerEU = 8, .physicalEUSimdWidth = 8, .numEUsPerSubslice = 8,
                  .numSubslicesPerSlice = 8, .numSlices = 4,
                  .timerResolution = in_ticks ? TICKS_PER_SECOND : 1000000000 / TICKS_PER_SECOND,
                  .timestampValidBits = TIMESTAMP_BITS,
                  .kernelTimestampValidBits = KERNEL_TIMESTAMP_BITS, .name = "Test device");
}

static ze_result_t get_compute(ze_device_handle_t device,
                               ze_device_compute_properties_t *properties)
{
    return ANSWER(ze_device_compute_properties_t, 1024, 1024, 1024, 1024, UINT32_MAX, UINT32_MAX,
                  UINT32_MAX, 64 << 10, 1, {16});
}

static ze_result_t get_module(ze_device_handle_t device, ze_device_module_properties_t *properties)
{
    return ANSWER(ze_device_module_properties_t, ZE_MAKE_VERSION(1, 4),
                  ZE_DEVICE_MODULE_FLAG_FP64 | ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS,
                  .maxArgumentsSize = 2048);
}

static ze_result_t get_groups(ze_device_handle_t device, uint32_t *count,
                              ze_command_queue_group_properties_t *properties)
{
    if (!has_one(count, properties))
        return ZE_RESULT_SUCCESS;
    return ANSWER(ze_command_queue_group_properties_t,
                  ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE |
                      ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY,
                  128, 1);
}

static ze_result_t get_memory(ze_device_handle_t device, uint32_t *count,
                              ze_device_memory_properties_t *properties)
{
    if (!has_one(count, properties))
        return ZE_RESULT_SUCCESS;
    return ANSWER(ze_device_memory_properties_t, .totalSize = 1 << 30);
}

static ze_result_t get_access(ze_device_handle_t device,
                              ze_device_memory_access_properties_t *properties)
{
    const uint32_t all = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
    return ANSWER(ze_device_memory_access_properties_t, all, all, all, 0, 0);
}

static ze_result_t get_timestamps(ze_device_handle_t device, uint64_t *host, uint64_t *ticks)
{
    *host = time(NULL);
    *ticks = device_ticks();
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_root(ze_device_handle_t device, ze_device_handle_t *root)
{
    *root = NULL;
    return ZE_RESULT_SUCCESS;
}

TABLE(Device, device)
{
    table->pfnGet = get_devices;
    table->pfnGetSubDevices = (void *)has_none;
    table->pfnGetProperties = get_properties;
    table->pfnGetComputeProperties = get_compute;
    table->pfnGetModuleProperties = get_module;
    table->pfnGetCommandQueueGroupProperties = get_groups;
    table->pfnGetMemoryProperties = get_memory;
    table->pfnGetMemoryAccessProperties = get_access;
    table->pfnGetCacheProperties = (void *)has_none;
    table->pfnGetImageProperties = (void *)succeed;
    table->pfnGetGlobalTimestamps = get_timestamps;
    SET_LATER(table, version, 7, 18, get_root);
    SET_LATER(table, version, 14, 22, wait_for_device);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *description,
                                  ze_context_handle_t *made)
{
    *made = object_new(sizeof(struct object), NULL);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_context(ze_context_handle_t context)
{
    const struct object *object = (void *)context;
    if (object && object->children && is_asked("STRICT"))
        return ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE;
    return object_destroy(context);
}

TABLE(Context, context)
{
    table->pfnCreate = create_context;
    table->pfnDestroy = destroy_context;
    table->pfnMakeMemoryResident = (void *)succeed;
    return ZE_RESULT_SUCCESS;
}

/* An old loader refuses a driver that lacks any of the other tables. */
#define EMPTY(name) ze_result_t name(void) __asm__(#name "ProcAddrTable") ALIAS
#define ALIAS __attribute__((alias("succeed")));
// clang-format off
EMPTY(zeGetDeviceExp) EMPTY(zeGetEventExp) EMPTY(zeGetImageExp)
EMPTY(zeGetSampler) EMPTY(zeGetPhysicalMem) EMPTY(zeGetVirtualMem) EMPTY(zeGetFabricVertexExp)
EMPTY(zeGetFabricEdgeExp) EMPTY(zesGetDriver) EMPTY(zesGetDevice) EMPTY(zesGetScheduler)
EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower) EMPTY(zesGetFrequency) EMPTY(zesGetEngine)
EMPTY(zesGetStandby) EMPTY(zesGetFirmware) EMPTY(zesGetMemory) EMPTY(zesGetFabricPort)
EMPTY(zesGetTemperature) EMPTY(zesGetPsu) EMPTY(zesGetFan) EMPTY(zesGetLed) EMPTY(zesGetRas)
EMPTY(zesGetDiagnostics) EMPTY(zetGetDevice) EMPTY(zetGetContext) EMPTY(zetGetCommandList)
EMPTY(zetGetModule) EMPTY(zetGetKernel) EMPTY(zetGetMetricGroup) EMPTY(zetGetMetricGroupExp)
EMPTY(zetGetMetric) EMPTY(zetGetMetricStreamer) EMPTY(zetGetMetricQueryPool)
EMPTY(zetGetMetricQuery) EMPTY(zetGetTracerExp) EMPTY(zetGetDebug)
