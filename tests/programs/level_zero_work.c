/* Correct Level Zero programs whose calls and device times are known. */
#include "level_zero_setup.h"

#include <pthread.h>

enum { MILLISECOND = 1000 };

static ze_kernel_handle_t lasting(const char *name, uint32_t microseconds)
{
    ze_kernel_handle_t kernel = new_kernel(name);
    zeKernelSetArgumentValue(kernel, 0, sizeof microseconds, &microseconds);
    return kernel;
}

static void execute(list_t regular)
{
    REQUIRE(zeCommandQueueExecuteCommandLists(queue, 1, &regular, NULL) == ZE_RESULT_SUCCESS);
}

void compute(void)
{
    int pattern = 20, amount = 11, *answer = (int *)host;
    ze_kernel_handle_t add = kernel_on("add", block);
    zeKernelSetArgumentValue(add, 1, sizeof amount, &amount);
    zeKernelSetGroupSize(add, 64, 1, 1);
    zeCommandListAppendMemoryFill(list, block, &pattern, sizeof pattern, SIZE, NO_EVENTS);
    for (int round = 0; round < 2; round++)
        zeCommandListAppendLaunchKernel(list, add, &(ze_group_count_t){16, 1, 1}, NO_EVENTS);
    zeCommandListAppendMemoryCopy(list, answer, block, SIZE, NO_EVENTS);
    finish(list);
    printf("%d %d\n", answer[0], answer[SIZE / sizeof *answer - 1]);
}

void poll(void)
{
    event_t event = new_event();
    for (int round = 0; round < 1000; round++)
        REQUIRE(zeEventQueryStatus(event) == ZE_RESULT_NOT_READY);
    for (int round = 0; round < 1000; round++)
        REQUIRE(zeEventHostSynchronize(event, round < 997 ? 0 : 1) == ZE_RESULT_NOT_READY);
    zeEventHostSignal(event);
    REQUIRE(zeEventQueryStatus(event) == ZE_RESULT_SUCCESS);
}

void look_up(void)
{
    ze_result_t (*create)(void *, void *, void *, void *, uint64_t, void *, event_t *);
    ze_result_t (*sum)(int, int, int, int, int, int, int, double, double *);
    zeDriverGetExtensionFunctionAddress(driver, "zexCounterBasedEventCreate", (void **)&create);
    zeDriverGetExtensionFunctionAddress(driver, "zexTestSum", (void **)&sum);
    event_t event = NULL;
    double total = 0;
    create(context, device, NULL, NULL, 7, NULL, &event);
    keep(event, zeEventDestroy);
    sum(1, 2, 3, 4, 5, 6, 7, 0.5, &total);
    printf("%g\n", total);
}

void chained(void)
{
    new_counter_event();
}

/* The driver's timer wraps while these run. */
void without_events(void)
{
    ze_kernel_handle_t kernel = lasting("pause", 10 * MILLISECOND);
    for (int round = 0; round < 5; round++)
        zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS);
}

void more_than_a_pool(void)
{
    ze_kernel_handle_t kernel = lasting("pause", 2);
    for (int round = 0; round < 600; round++)
        zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS);
}

void with_an_event_that_is_reset(void)
{
    ze_event_pool_handle_t pool = new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, NULL);
    event_t done = event_of(pool);
    for (int round = 1; round <= 3; round++) {
        zeCommandListAppendLaunchKernel(list, lasting("pause", round * MILLISECOND), &one_group,
                                        SIGNALS(done));
        zeEventHostSynchronize(done, FOREVER);
        zeEventHostReset(done);
    }
    uint32_t flags = 0;
    REQUIRE(!get_pool_flags || (get_pool_flags(pool, &flags) == ZE_RESULT_SUCCESS &&
                                flags == ZE_EVENT_POOL_FLAG_HOST_VISIBLE));
}

/* Until its reset has run, the event still has the first kernel's time. */
void with_an_event_that_the_device_resets(void)
{
    event_t done = new_event();
    zeCommandListAppendLaunchKernel(list, lasting("pause", MILLISECOND), &one_group, SIGNALS(done));
    finish(list);
    zeCommandListAppendEventReset(list, done);
    zeCommandListAppendLaunchKernel(list, lasting("rest", 2 * MILLISECOND), &one_group,
                                    SIGNALS(done));
}

void with_timestamps_of_its_own(void)
{
    event_t done = event_of(
        new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, NULL));
    zeCommandListAppendLaunchKernel(list, lasting("pause", MILLISECOND), &one_group, SIGNALS(done));
    zeEventHostSynchronize(done, FOREVER);
    ze_kernel_timestamp_result_t ticks;
    REQUIRE(zeEventQueryKernelTimestamp(done, &ticks) == ZE_RESULT_SUCCESS);
    REQUIRE((uint32_t)(ticks.global.kernelEnd - ticks.global.kernelStart) == 12500);
}

void replayed(void)
{
    list_t regular = new_regular_list(LIST_IN_ORDER);
    zeCommandListAppendMemoryCopy(regular, block, host, SIZE, NO_EVENTS);
    zeCommandListAppendLaunchKernel(regular, lasting("pause", MILLISECOND), &one_group, NO_EVENTS);
    zeCommandListAppendLaunchKernel(regular, lasting("rest", 2 * MILLISECOND), &one_group,
                                    NO_EVENTS);
    zeCommandListClose(regular);
    for (int round = 0; round < 3; round++) {
        execute(regular);
        zeCommandQueueSynchronize(queue, FOREVER);
    }
}

static void *launch_first_of_all(void *kernel)
{
    zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS);
    return NULL;
}

void from_a_new_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, launch_first_of_all, lasting("pause", MILLISECOND));
    pthread_join(thread, NULL);
}

struct worker {
    pthread_t thread;
    list_t list;
    event_t done;
    ze_kernel_handle_t kernel;
};

static void *launch_many(void *argument)
{
    const struct worker *worker = argument;
    for (int round = 0; round < 100; round++) {
        zeCommandListAppendLaunchKernel(worker->list, worker->kernel, &one_group, NO_EVENTS);
        zeCommandListAppendLaunchKernel(worker->list, worker->kernel, &one_group,
                                        SIGNALS(worker->done));
        zeEventHostSynchronize(worker->done, FOREVER);
        zeEventHostReset(worker->done);
    }
    return NULL;
}

void from_several_threads(void)
{
    struct worker workers[4];
    for (struct worker *each = workers; each < workers + 4; each++) {
        each->list = new_immediate_list(QUEUE_IN_ORDER, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
        each->done = new_event();
        each->kernel = lasting("pause", 2);
        pthread_create(&each->thread, NULL, launch_many, each);
    }
    for (struct worker *each = workers; each < workers + 4; each++)
        pthread_join(each->thread, NULL);
}

/* The hook's events go back and forth between the list and its spares. */
void refilled(void)
{
    list_t regular = new_regular_list(0);
    ze_kernel_handle_t kernels[] = {lasting("pause", 2), lasting("rest", 4)};
    for (int round = 0; round < 4; round++) {
        zeCommandListReset(regular);
        zeCommandListAppendLaunchKernel(regular, kernels[round % 2], &one_group, NO_EVENTS);
        zeCommandListClose(regular);
        execute(regular);
        zeCommandQueueSynchronize(queue, FOREVER);
    }
}

void after_a_refused_command(void)
{
    list_t regular = new_regular_list(0);
    REQUIRE(zeCommandListAppendMemoryCopy(list, NULL, block, SIZE, NO_EVENTS));
    REQUIRE(zeCommandListAppendMemoryCopy(regular, NULL, block, SIZE, NO_EVENTS));
    zeCommandListAppendLaunchKernel(list, lasting("pause", 2), &one_group, NO_EVENTS);
}

void in_a_graph(void)
{
    void *graph, *executable;
    REQUIRE(begin_capture(list, NULL) == ZE_RESULT_SUCCESS);
    zeCommandListAppendLaunchKernel(list, lasting("pause", 2), &one_group, NO_EVENTS);
    end_capture(list, NULL, &graph);
    instantiate(keep(graph, destroy_graph), NULL, &executable);
    append_graph(list, keep(executable, destroy_executable_graph), NULL, NO_EVENTS);
}

/* A wait of the tracer's would never end. */
void behind_a_gate(void)
{
    event_t gate = new_event();
    ze_kernel_handle_t kernel = lasting("pause", MILLISECOND);
    zeCommandListAppendLaunchKernel(list, kernel, &one_group, AFTER(gate));
    zeCommandListAppendLaunchKernel(other_list, kernel, &one_group, NO_EVENTS);
    finish(other_list);
    zeEventHostSignal(gate);
}

void with_a_shared_event(void)
{
    event_t done =
        event_of(new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_IPC, NULL));
    zeCommandListAppendLaunchKernel(list, lasting("pause", 2), &one_group, SIGNALS(done));
}

void in_a_cloneable_list(void)
{
    list_t regular = new_regular_list(LIST_CLONEABLE);
    zeCommandListAppendLaunchKernel(regular, lasting("pause", 2), &one_group, NO_EVENTS);
    zeCommandListClose(regular);
    execute(regular);
}

void reset_in_its_list(void)
{
    list_t regular = new_regular_list(LIST_IN_ORDER);
    event_t done = new_event();
    zeCommandListAppendLaunchKernel(regular, lasting("pause", 2), &one_group, SIGNALS(done));
    zeCommandListAppendEventReset(regular, done);
    zeCommandListClose(regular);
    execute(regular);
}

/* The test driver aborts if such an event is read. */
void pool_destroyed_first(void)
{
    ze_event_pool_handle_t pool = take(new_pool(ZE_EVENT_POOL_FLAG_HOST_VISIBLE, NULL));
    event_t done = take(event_of(pool));
    zeCommandListAppendLaunchKernel(list, lasting("pause", 2), &one_group, SIGNALS(done));
    zeEventPoolDestroy(pool);
}
