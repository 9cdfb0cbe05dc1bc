/* Command lists and command queues. */
#include "driver.h"

/* The last three parameters of most commands. */
#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
#define APPEND(...) append(list, (struct command){__VA_ARGS__}, signal, wait_count, waits)

static ze_result_t append(void *handle, struct command command, EVENTS)
{
    LOCK();
    struct queue *list = handle;
    REQUIRE_LIVE(list);
    if (wait_count > WAIT_LIMIT)
        return ZE_RESULT_ERROR_INVALID_SIZE;
    if (command.kind == COPY && (!command.to || !command.from))
        return ZE_RESULT_ERROR_INVALID_NULL_POINTER;
    command.signal = signal;
    for (; command.wait_count < wait_count; command.wait_count++)
        command.waits[command.wait_count].event = waits[command.wait_count];
    queue_add(list->graph ? list->graph : list, &command);
    return list->is_synchronous ? engine_wait(list, NULL, UINT64_MAX) : ZE_RESULT_SUCCESS;
}

static ze_result_t barrier(ze_command_list_handle_t list, EVENTS)
{
    return APPEND(.kind = NOTHING);
}

static ze_result_t signal_event(ze_command_list_handle_t list, ze_event_handle_t event)
{
    return barrier(list, event, 0, NULL);
}

static ze_result_t wait_on_events(ze_command_list_handle_t list, uint32_t count,
                                  ze_event_handle_t *events)
{
    return barrier(list, NULL, count, events);
}

static ze_result_t reset_event(ze_command_list_handle_t list, ze_event_handle_t event)
{
    return append(list, (struct command){.kind = RESET}, event, 0, NULL);
}

static ze_result_t prefetch(ze_command_list_handle_t list, const void *address, size_t size)
{
    return barrier(list, NULL, 0, NULL);
}

static ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t size,
                        EVENTS)
{
    return APPEND(COPY, to, from, size, .height = 1);
}

/* In two dimensions only. */
static ze_result_t copy_region(ze_command_list_handle_t list, void *to,
                               const ze_copy_region_t *to_region, uint32_t to_pitch,
                               uint32_t to_slice, const void *from,
                               const ze_copy_region_t *from_region, uint32_t from_pitch,
                               uint32_t from_slice, EVENTS)
{
    return APPEND(COPY, (char *)to + to_region->originY * to_pitch + to_region->originX,
                  (const char *)from + from_region->originY * from_pitch + from_region->originX,
                  to_region->width, to_region->height, to_pitch, .from_pitch = from_pitch);
}

static ze_result_t write_image(ze_command_list_handle_t list, ze_image_handle_t image,
                               const void *from, const ze_image_region_t *region, EVENTS)
{
    char *to = image->pixels + region->originY * image->pitch + region->originX * PIXEL_SIZE;
    size_t width = region->width * PIXEL_SIZE;
    return APPEND(COPY, to, from, width, region->height, image->pitch, .from_pitch = width);
}

static ze_result_t fill(ze_command_list_handle_t list, void *to, const void *pattern,
                        size_t pattern_size, size_t size, EVENTS)
{
    char *kept = memcpy(malloc(pattern_size), pattern, pattern_size);
    return APPEND(FILL, to, kept, size, .from_pitch = pattern_size);
}

static ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                          const ze_group_count_t *groups, EVENTS)
{
    REQUIRE_LIVE(kernel);
    struct launch taken = kernel->launch;
    taken.items *= (uint64_t)groups->groupCountX * groups->groupCountY * groups->groupCountZ;
    return APPEND(LAUNCH, .launch = taken);
}

/* For a kernel whose one argument is a pointer. */
static ze_result_t launch_with(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                               ze_group_count_t groups, ze_group_count_t size, uint64_t **arguments,
                               const void *next, EVENTS)
{
    kernel->launch.arguments[0] = *arguments[0];
    kernel->launch.items = (uint64_t)size.groupCountX * size.groupCountY * size.groupCountZ;
    return launch(list, kernel, &groups, signal, wait_count, waits);
}

static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_list_desc_t *description, struct queue **made)
{
    REQUIRE_LIVE(context);
    *made = queue_new(context, true, false);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_queue(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_queue_desc_t *description, struct queue **made)
{
    REQUIRE_LIVE(context);
    *made = queue_new(context, false, description->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t close_list(struct queue *list)
{
    REQUIRE_LIVE(list);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t reset_list(struct queue *list)
{
    LOCK();
    list->first = NULL;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t synchronize(struct queue *queue, uint64_t timeout)
{
    LOCK();
    REQUIRE_LIVE(queue);
    return engine_wait(queue, NULL, timeout);
}

static ze_result_t add_lists(struct queue *queue, uint32_t count, struct queue **lists)
{
    LOCK();
    for (uint32_t i = 0; i < count; i++)
        REQUIRE_LIVE(lists[i]);
    for (uint32_t i = 0; i < count; i++)
        for (const struct command *command = lists[i]->first; command; command = command->next)
            queue_add(queue, command);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t execute(void *queue, uint32_t count, struct queue **lists, EVENTS)
{
    ze_result_t result = barrier(queue, NULL, wait_count, waits);
    result = result ? result : add_lists(queue, count, lists);
    return result ? result : barrier(queue, signal, 0, NULL);
}

static ze_result_t execute_with_fence(void *queue, uint32_t count, struct queue **lists,
                                      ze_event_handle_t fence)
{
    return execute(queue, count, lists, fence, 0, NULL);
}

static ze_result_t begin_capture(struct queue *list, const void *next)
{
    list->graph = queue_new(NULL, true, false);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t end_capture(struct queue *list, const void *next, struct queue **graph)
{
    *graph = list->graph;
    list->graph = NULL;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t instantiate(struct queue *graph, const void *next, struct queue **made)
{
    *made = queue_new(NULL, true, false);
    return add_lists(*made, 1, &graph);
}

static ze_result_t append_graph(void *list, struct queue *graph, const void *next, EVENTS)
{
    return execute(list, 1, &graph, signal, wait_count, waits);
}

TABLE(CommandList, command_list)
{
    table->pfnCreate = (void *)create_list;
    table->pfnCreateImmediate = (void *)create_queue;
    table->pfnDestroy = (void *)object_destroy;
    table->pfnClose = (void *)close_list;
    table->pfnReset = (void *)reset_list;
    table->pfnAppendBarrier = barrier;
    table->pfnAppendSignalEvent = signal_event;
    table->pfnAppendWaitOnEvents = wait_on_events;
    table->pfnAppendEventReset = reset_event;
    table->pfnAppendMemoryPrefetch = prefetch;
    table->pfnAppendMemoryCopy = copy;
    table->pfnAppendMemoryCopyRegion = copy_region;
    table->pfnAppendImageCopyFromMemory = write_image;
    table->pfnAppendMemoryFill = fill;
    table->pfnAppendLaunchKernel = launch;
    SET_LATER(table, version, 6, 28, synchronize);
    SET_LATER(table, version, 14, 37, launch_with);
    SET_LATER(table, version, 17, 45, begin_capture);
    SET_LATER(table, version, 17, 48, end_capture);
    SET_LATER(table, version, 17, 50, append_graph);
    return ZE_RESULT_SUCCESS;
}

LATER_TABLE(Graph)
{
    SET_LATER(table, version, 17, 3, instantiate);
    SET_LATER(table, version, 17, 6, object_destroy);
    return ZE_RESULT_SUCCESS;
}

LATER_TABLE(ExecutableGraph)
{
    SET_LATER(table, version, 17, 1, object_destroy);
    return ZE_RESULT_SUCCESS;
}

LATER_TABLE(CommandListExp)
{
    SET_LATER(table, version, 9, 1, execute);
    return ZE_RESULT_SUCCESS;
}

TABLE(CommandQueue, command_queue)
{
    table->pfnCreate = (void *)create_queue;
    table->pfnDestroy = (void *)object_destroy;
    table->pfnExecuteCommandLists = (void *)execute_with_fence;
    table->pfnSynchronize = (void *)synchronize;
    return ZE_RESULT_SUCCESS;
}
