/* Allocations and images. */
#include "driver.h"

#include <sys/mman.h>

/* An overrun lands in the margin. */
enum { MARGIN = 1 << 20 };

static struct allocation {
    char *start;
    size_t size;
    ze_memory_type_t type;
    ze_context_handle_t context;
    ze_device_handle_t device;
    struct allocation *older;
} * newest;

static ze_result_t allocate(struct allocation wanted, size_t alignment, void **address)
{
    LOCK();
    REQUIRE_LIVE(wanted.context);
    if (!wanted.size)
        return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
    char *pages = mmap(NULL, wanted.size + alignment + MARGIN, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    *address = wanted.start = pages + (alignment ? -(uintptr_t)pages % alignment : 0);
    wanted.older = newest;
    newest = memcpy(malloc(sizeof wanted), &wanted, sizeof wanted);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate_device(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *description, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate((struct allocation){NULL, size, ZE_MEMORY_TYPE_DEVICE, context, device, NULL},
                    alignment, address);
}

static ze_result_t allocate_shared(ze_context_handle_t context,
                                   const ze_device_mem_alloc_desc_t *on_device,
                                   const ze_host_mem_alloc_desc_t *on_host, size_t size,
                                   size_t alignment, ze_device_handle_t device, void **address)
{
    return allocate((struct allocation){NULL, size, ZE_MEMORY_TYPE_SHARED, context, device, NULL},
                    alignment, address);
}

static ze_result_t allocate_host(ze_context_handle_t context,
                                 const ze_host_mem_alloc_desc_t *description, size_t size,
                                 size_t alignment, void **address)
{
    return allocate((struct allocation){NULL, size, ZE_MEMORY_TYPE_HOST, context, NULL, NULL},
                    alignment, address);
}

static struct allocation *find(ze_context_handle_t context, const void *address)
{
    struct allocation *each = newest;
    while (each &&
           (each->context != context || (uintptr_t)address - (uintptr_t)each->start >= each->size))
        each = each->older;
    return each;
}

static ze_result_t free_memory(ze_context_handle_t context, void *address)
{
    LOCK();
    struct allocation *allocation = find(context, address);
    if (!allocation || allocation->start != address)
        return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    allocation->size = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t free_by_policy(ze_context_handle_t context,
                                  const ze_memory_free_ext_desc_t *description, void *address)
{
    if (description->freePolicy & ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE)
        wait_for_device();
    return free_memory(context, address);
}

static ze_result_t get_properties(ze_context_handle_t context, const void *address,
                                  ze_memory_allocation_properties_t *properties,
                                  ze_device_handle_t *device)
{
    LOCK();
    const struct allocation *allocation = find(context, address);
    properties->type = allocation ? allocation->type : ZE_MEMORY_TYPE_UNKNOWN;
    properties->id = (uintptr_t)allocation;
    properties->pageSize = 4096;
    if (device)
        *device = allocation ? allocation->device : NULL;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_range(ze_context_handle_t context, const void *address, void **start,
                             size_t *size)
{
    LOCK();
    const struct allocation *allocation = find(context, address);
    if (allocation && start)
        *start = allocation->start;
    if (allocation && size)
        *size = allocation->size;
    return allocation ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_UNKNOWN;
}

TABLE(Mem, mem)
{
    table->pfnAllocDevice = allocate_device;
    table->pfnAllocShared = allocate_shared;
    table->pfnAllocHost = allocate_host;
    table->pfnFree = free_memory;
    table->pfnFreeExt = free_by_policy;
    table->pfnGetAllocProperties = get_properties;
    table->pfnGetAddressRange = get_range;
    return ZE_RESULT_SUCCESS;
}

/* Every pixel has four bytes. */
static ze_result_t create_image(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_image_desc_t *description, ze_image_handle_t *made)
{
    size_t pitch = PIXEL_SIZE * description->width;
    *made = object_new(sizeof **made + pitch * description->height + MARGIN, context);
    (*made)->pitch = pitch;
    return ZE_RESULT_SUCCESS;
}

TABLE(Image, image)
{
    table->pfnCreate = create_image;
    table->pfnDestroy = (void *)object_destroy;
    return ZE_RESULT_SUCCESS;
}
