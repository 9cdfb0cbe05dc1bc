/* Faults of lifetime, bounds and arguments, in Level Zero. */
#include "level_zero_setup.h"

void leaked_memory(bool faulty)
{
    void *address;
    // finds: memory-leak
    zeMemAllocShared(context, &on_device, &on_host, SIZE, 0, device, &address);
    if (!faulty)
        zeMemFree(context, address);
}

void leaked_pool(bool faulty)
{
    ze_event_pool_desc_t description = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .count = 1};
    ze_event_pool_handle_t pool;
    zeEventPoolCreate(context, &description, 0, NULL, &pool); // finds: object-leak
    if (!faulty)
        zeEventPoolDestroy(pool);
}

void freed_twice(bool faulty)
{
    zeMemFree(context, take(block));                        // related: freed
    zeMemFree(context, faulty ? block : take(other_block)); // finds: double-free
}

void destroyed_twice(bool faulty)
{
    event_t event = take(new_event());
    zeEventDestroy(event);                              // related
    zeEventDestroy(faulty ? event : take(new_event())); // finds: double-free
}

void free_of_the_middle(bool faulty)
{
    zeMemFree(context, faulty ? block + HALF : take(block)); // finds: invalid-free
}

void free_in_another_context(bool faulty)
{
    ze_context_handle_t other = new_context();
    zeMemFree(faulty ? other : context, faulty ? block : take(block)); // finds: invalid-free
}

void copy_in_another_context(bool faulty)
{
    ze_context_handle_t owner = faulty ? new_context() : context;
    void *foreign;
    zeMemAllocDevice(owner, &on_device, SIZE, 0, device, &foreign);
    zeCommandListAppendMemoryCopy(list, block, foreign, SIZE, NO_EVENTS); // finds: wrong-memory
    finish(list);
    zeMemFree(owner, foreign);
}

void copy_from_freed_memory(bool faulty)
{
    zeMemFree(context, take(faulty ? block : other_block));            // related: freed
    zeCommandListAppendMemoryCopy(list, host, block, SIZE, NO_EVENTS); // finds: use-after-free
}

void freed_argument(bool faulty)
{
    ze_kernel_handle_t kernel = kernel_on("modify", block);
    zeMemFree(context, take(faulty ? block : other_block));               // related: freed
    zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS); // finds: use-after-free
}

void freed_between_runs(bool faulty)
{
    list_t regular = new_regular_list(0);
    zeCommandListAppendMemoryFill(regular, block, &zero, 1, SIZE, NO_EVENTS);
    zeCommandListClose(regular);
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL);
    zeCommandQueueSynchronize(queue, FOREVER);
    zeMemFree(context, take(faulty ? block : other_block));      // related: freed
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL); // finds: use-after-free
}

/* A list has the arguments that the kernel had when it was appended. */
void argument_of_a_list_is_freed(bool faulty)
{
    list_t regular = new_regular_list(0);
    ze_kernel_handle_t kernel = kernel_on("modify", block);
    zeCommandListAppendLaunchKernel(regular, kernel, &one_group, NO_EVENTS);
    zeCommandListClose(regular);
    zeKernelSetArgumentValue(kernel, 0, sizeof other_block, &other_block);
    zeMemFree(context, take(faulty ? block : other_block));      // related: freed
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL); // finds: use-after-free
}

void reset_list_forgets(void)
{
    list_t regular = new_regular_list(0);
    zeCommandListAppendMemoryFill(regular, block, &zero, 1, SIZE, NO_EVENTS);
    zeCommandListClose(regular);
    zeMemFree(context, take(block));
    zeCommandListReset(regular);
    zeCommandListAppendMemoryFill(regular, other_block, &zero, 1, SIZE, NO_EVENTS);
    zeCommandListClose(regular);
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL);
}

void destroyed_event(bool faulty)
{
    event_t event = new_event();
    zeEventDestroy(take(faulty ? event : new_event())); // related
    zeEventHostSignal(event);                           // finds: use-after-free
}

void event_after_its_pool(bool faulty)
{
    ze_event_pool_handle_t pool = new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, NULL);
    event_t event = take(event_of(pool));
    zeEventPoolDestroy(take(faulty ? pool : new_pool(0, NULL))); // related: released
    // finds: use-after-free
    // says: zeEventDestroy is given a part of event-pool#1 as hEvent
    zeEventDestroy(event);
}

void fence_after_its_queue(bool faulty)
{
    ze_command_queue_handle_t own = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    ze_fence_handle_t fence;
    zeFenceCreate(faulty ? own : queue, &(ze_fence_desc_t){.stype = ZE_STRUCTURE_TYPE_FENCE_DESC},
                  &fence);
    zeCommandQueueDestroy(take(own)); // related: released
    zeFenceDestroy(fence);            // finds: use-after-free
}

void kernel_after_its_module(bool faulty)
{
    ze_module_desc_t code = module_description("");
    ze_kernel_desc_t name = {ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "modify"};
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    zeModuleCreate(context, device, &code, &module, NULL);
    zeKernelCreate(module, &name, &kernel);
    if (faulty)
        zeModuleDestroy(module); // related: released
    zeKernelDestroy(kernel);     // finds: use-after-free
    if (!faulty)
        zeModuleDestroy(module);
}

void event_of_a_list_is_destroyed(bool faulty)
{
    list_t regular = new_regular_list(0);
    event_t event = new_event();
    zeCommandListAppendBarrier(regular, SIGNALS(event)); // related: stored
    zeCommandListClose(regular);
    zeEventDestroy(take(faulty ? event : new_event())); // related: released
    // finds: use-after-free
    // says: runs zeCommandListAppendBarrier, which uses event#1, which was already released
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL);
}

void kernel_of_a_list_is_destroyed(bool faulty)
{
    list_t regular = new_regular_list(0);
    ze_kernel_handle_t kernel = kernel_on("modify", block);
    zeCommandListAppendLaunchKernel(regular, kernel, &one_group, NO_EVENTS); // related: stored
    zeCommandListClose(regular);
    zeKernelDestroy(take(faulty ? kernel : new_kernel("modify"))); // related: released
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL);   // finds: use-after-free
}

void reset_list_forgets_its_event(void)
{
    list_t regular = new_regular_list(0);
    event_t event = take(new_event());
    zeCommandListAppendBarrier(regular, SIGNALS(event));
    zeCommandListClose(regular);
    zeEventDestroy(event);
    zeCommandListReset(regular);
    zeCommandListAppendBarrier(regular, SIGNALS(new_event()));
    zeCommandListClose(regular);
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL);
}

void copy_past_the_end(bool faulty)
{
    // finds: out-of-bounds
    zeCommandListAppendMemoryCopy(list, block + HALF, host, HALF + faulty, NO_EVENTS);
}

void fill_past_the_end_in_a_list(bool faulty)
{
    list_t regular = new_regular_list(0);
    // finds: out-of-bounds
    zeCommandListAppendMemoryFill(regular, block, &zero, 1, SIZE + faulty, NO_EVENTS);
    zeCommandListClose(regular);
    zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL);
}

void prefetch_past_the_end(bool faulty)
{
    zeCommandListAppendMemoryPrefetch(list, block, SIZE + faulty); // finds: out-of-bounds
}

/* With a depth of 0, the slice pitch counts for nothing. */
void region_past_the_end(bool faulty)
{
    ze_copy_region_t to = {32, 60 + faulty, 0, 32, 4, 0}, from = {0, 0, 0, 32, 4, 0};
    // finds: out-of-bounds
    zeCommandListAppendMemoryCopyRegion(list, block, &to, 64, ~0U, host, &from, 32, ~0U, NO_EVENTS);
}

void image_region_past_the_edge(bool faulty)
{
    ze_image_desc_t description = {ZE_STRUCTURE_TYPE_IMAGE_DESC,
                                   .type = ZE_IMAGE_TYPE_2D,
                                   .format = {.layout = ZE_IMAGE_FORMAT_LAYOUT_32},
                                   16,
                                   16,
                                   1};
    ze_image_handle_t image;
    zeImageCreate(context, device, &description, &image);
    keep(image, zeImageDestroy);
    ze_image_region_t region = {8 + faulty, 8, 0, 8, 8, 1};
    // finds: out-of-bounds
    zeCommandListAppendImageCopyFromMemory(list, image, host, &region, NO_EVENTS);
}

void copy_to_null(bool faulty)
{
    // finds: null-pointer
    zeCommandListAppendMemoryCopy(list, faulty ? NULL : host, block, SIZE, NO_EVENTS);
}

void copy_onto_itself(bool faulty)
{
    // finds: overlapping-copy
    zeCommandListAppendMemoryCopy(list, block + HALF - faulty, block, HALF, NO_EVENTS);
}

void argument_never_set(bool faulty)
{
    ze_kernel_handle_t kernel = kernel_on("add", block);
    if (!faulty)
        zeKernelSetArgumentValue(kernel, 1, sizeof(int), &(int){1});
    zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS); // finds: unset-kernel-arg
}

/* The launch sets them, in place of those that the kernel had. */
void arguments_given_with_the_launch(void)
{
    ze_kernel_handle_t fresh = new_kernel("modify"), used = kernel_on("modify", block);
    void *arguments[] = {&other_block};
    zeMemFree(context, take(block));
    REQUIRE(launch_with(list, fresh, one_group, one_group, arguments, NULL, NO_EVENTS) == 0);
    launch_with(list, used, one_group, one_group, arguments, NULL, NO_EVENTS);
    zeCommandListAppendLaunchKernel(list, fresh, &one_group, NO_EVENTS);
    zeCommandListAppendLaunchKernel(list, used, &one_group, NO_EVENTS);
}

void failed_build(bool faulty)
{
    ze_module_desc_t code = module_description(faulty ? "-fail" : "");
    ze_module_build_log_handle_t log = NULL;
    ze_module_handle_t module;
    // finds: failed-call
    // says: the module was asked to fail
    if (zeModuleCreate(context, device, &code, &module, &log) == ZE_RESULT_SUCCESS)
        zeModuleDestroy(module);
    zeModuleBuildLogDestroy(log);
}

void questions_and_timeouts(void)
{
    void *address;
    event_t event = new_event();
    REQUIRE(zeDriverGetExtensionFunctionAddress(driver, "zexNoSuchFunction", &address));
    REQUIRE(zeMemGetAddressRange(context, host, &address, NULL));
    REQUIRE(zeEventQueryStatus(event) == ZE_RESULT_NOT_READY);
    REQUIRE(zeEventHostSynchronize(event, 1000) == ZE_RESULT_NOT_READY);
}

void built_twice(bool faulty)
{
    for (int round = 0; round < 3; round++) {
        ze_module_desc_t code = module_description(faulty ? "" : &"-g -g -g"[3 * round]);
        ze_module_handle_t module;
        zeModuleCreate(context, device, &code, &module, NULL); // finds: repeated-build
        zeModuleDestroy(module);
    }
}

void small_launch(bool faulty)
{
    ze_kernel_handle_t kernel = kernel_on("modify", block);
    zeKernelSetGroupSize(kernel, faulty ? 1 : 256, 1, 1);
    ze_group_count_t groups = {faulty ? 1 << 18 : 1 << 10, 1, 1};
    zeCommandListAppendLaunchKernel(list, kernel, &groups, NO_EVENTS); // finds: work-size
}
