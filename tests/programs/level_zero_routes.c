/* Opens the loader privately, and allocates and frees once by each route to its functions. */
#include <level_zero/ze_ddi.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define FIND(name) ((__typeof__(&(name)))dlsym(loader, #name))

static ze_context_handle_t context;

static void require(ze_result_t result)
{
    if (result != ZE_RESULT_SUCCESS)
        exit(3);
}

static void use(ze_pfnMemAllocHost_t allocate, ze_pfnMemFree_t release, size_t size)
{
    ze_host_mem_alloc_desc_t description = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void *address;
    require(allocate(context, &description, size, 0, &address));
    require(release(context, address));
}

int main(void)
{
    void *loader = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL);
    uint32_t count = 1;
    ze_driver_handle_t driver;
    require(FIND(zeInit)(0));
    require(FIND(zeDriverGet)(&count, &driver));
    require(FIND(zeContextCreate)(
        driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    use(FIND(zeMemAllocHost), FIND(zeMemFree), 1);

    /* Where a later version's table goes on, this one has other data. */
    struct {
        ze_mem_dditable_t table;
        void *neighbours[8];
    } memory = {.neighbours = {puts, puts, puts, puts, puts, puts, puts, puts}};
    for (size_t size = 2; size <= 3; size++) {
        require(FIND(zeGetMemProcAddrTable)(ZE_MAKE_VERSION(1, 3), &memory.table));
        use(memory.table.pfnAllocHost, memory.table.pfnFree, size);
    }
    for (int i = 0; i < 8; i++)
        require(memory.neighbours[i] != puts);

    require(FIND(zeContextDestroy)(context));
    return dlclose(loader);
}
