/* Commands that nothing orders, and ends that do not wait for them, in Level Zero. */
#include "level_zero_setup.h"

/* Macros, so that a finding's line is the scenario's. */
#define WRITE(on, ...) zeCommandListAppendMemoryFill(on, block, &zero, 1, SIZE, __VA_ARGS__)
#define READ(on, ...) zeCommandListAppendMemoryCopy(on, host, block, SIZE, __VA_ARGS__)
#define EXECUTE(on, regular, fence) zeCommandQueueExecuteCommandLists(on, 1, &(regular), fence)

static list_t writing_list(event_t signal)
{
    list_t regular = new_regular_list(0);
    WRITE(regular, SIGNALS(signal));
    zeCommandListClose(regular);
    return regular;
}

static list_t reading_list(event_t awaited)
{
    list_t regular = new_regular_list(0);
    READ(regular, NULL, awaited != NULL, awaited ? &awaited : NULL);
    zeCommandListClose(regular);
    return regular;
}

void two_lists(bool faulty)
{
    event_t done = new_event();
    WRITE(list, SIGNALS(done));             // related
    READ(other_list, NULL, !faulty, &done); // finds: race
}

void list_without_the_flag(bool faulty)
{
    list_t on = faulty ? unordered_list : list;
    WRITE(on, NO_EVENTS); // related
    READ(on, NO_EVENTS);  // finds: race
}

void kernel_and_copy(bool faulty)
{
    ze_kernel_handle_t kernel = kernel_on("modify", block);
    zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS); // related
    READ(faulty ? other_list : list, NO_EVENTS);                          // finds: possible-race
}

void barrier(bool faulty)
{
    WRITE(unordered_list, NO_EVENTS); // related
    zeCommandListAppendBarrier(faulty ? list : unordered_list, NO_EVENTS);
    READ(unordered_list, NO_EVENTS); // finds: race
}

void barrier_awaits_only_its_events(bool faulty)
{
    event_t other = new_event();
    zeEventHostSignal(other);
    WRITE(unordered_list, NO_EVENTS); // related
    zeCommandListAppendBarrier(unordered_list, NULL, faulty, &other);
    READ(unordered_list, NO_EVENTS); // finds: race
}

/* A command cannot start before the one ahead of it, which awaits the event. */
void commands_start_in_order(bool faulty)
{
    event_t done = new_event();
    WRITE(list, SIGNALS(done)); // related
    zeCommandListAppendMemoryFill(unordered_list, other_block, &zero, 1, SIZE, NULL, !faulty,
                                  &done);
    READ(unordered_list, NO_EVENTS); // finds: race
}

void steps_start_in_order(void)
{
    event_t done = new_event();
    list_t regular = new_regular_list(0);
    WRITE(regular, SIGNALS(done));
    zeCommandListAppendMemoryFill(regular, other_block, &zero, 1, SIZE, AFTER(done));
    READ(regular, NO_EVENTS);
    zeCommandListClose(regular);
    EXECUTE(queue, regular, NULL);
}

void signal_and_wait_commands(bool faulty)
{
    event_t done = new_event();
    WRITE(list, NO_EVENTS); // related
    zeCommandListAppendSignalEvent(list, done);
    zeCommandListAppendWaitOnEvents(faulty ? other_list : unordered_list, 1, &done);
    READ(unordered_list, NO_EVENTS); // finds: race
}

void stale_signal(bool faulty)
{
    event_t done = new_event();
    WRITE(list, SIGNALS(done));
    zeEventHostSynchronize(done, FOREVER);
    if (!faulty)
        zeEventHostReset(done);
    WRITE(list, SIGNALS(done));    // related
    READ(other_list, AFTER(done)); // finds: race
}

void reset_by_the_device(void)
{
    event_t done = new_event();
    for (int round = 0; round < 3; round++) {
        WRITE(list, SIGNALS(done));
        READ(other_list, AFTER(done));
        zeCommandListAppendEventReset(other_list, done);
        finish(other_list);
    }
}

void counter_event_needs_no_reset(void)
{
    event_t written = new_counter_event(), read = new_counter_event();
    for (int round = 0; round < 3; round++) {
        WRITE(list, written, 1, &read);
        READ(other_list, read, 1, &written);
    }
}

void counter_event_binds_at_the_wait(bool faulty)
{
    event_t done;
    REQUIRE(!create_counter_event(context, device,
                                  &(struct extension){.type = COUNTER_BASED_EVENT_DESC}, &done));
    keep(done, zeEventDestroy);
    zeCommandListAppendSignalEvent(list, done);
    WRITE(list, SIGNALS(faulty ? NULL : done)); // related
    READ(other_list, AFTER(done));              // finds: race
}

void wait_before_its_signal(void)
{
    event_t done = new_event();
    READ(other_list, AFTER(done));
    WRITE(list, SIGNALS(done));
}

void gate_that_the_host_opens(void)
{
    event_t gate = new_event();
    READ(other_list, AFTER(gate));
    WRITE(list, NO_EVENTS);
    finish(list);
    zeEventHostSignal(gate);
}

void synchronous_list(bool faulty)
{
    list_t on = new_immediate_list(0, faulty ? ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS
                                             : ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    WRITE(on, NO_EVENTS);  // related
    READ(list, NO_EVENTS); // finds: race
    finish(on);
}

void synchronous_queue(void)
{
    list_t regular = writing_list(NULL);
    EXECUTE(new_queue(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), regular, NULL);
    READ(list, NO_EVENTS);
}

void poll_that_succeeds(bool faulty)
{
    event_t gate = new_event(), done = new_event();
    WRITE(list, done, 1, &gate); // related
    if (!faulty)
        zeEventHostSignal(gate);
    REQUIRE(zeEventQueryStatus(done) == (faulty ? ZE_RESULT_NOT_READY : ZE_RESULT_SUCCESS));
    if (faulty)
        zeEventHostSignal(gate);
    READ(other_list, NO_EVENTS); // finds: race
}

void wait_that_times_out(bool faulty)
{
    event_t gate = new_event();
    WRITE(list, AFTER(gate)); // related
    REQUIRE(synchronize_list(list, 1000) == ZE_RESULT_NOT_READY);
    zeEventHostSignal(gate);
    if (!faulty)
        synchronize_list(list, FOREVER);
    READ(other_list, NO_EVENTS); // finds: race
}

void wait_for_the_device(void)
{
    WRITE(list, NO_EVENTS);
    REQUIRE(synchronize_device(device) == ZE_RESULT_SUCCESS);
    READ(other_list, NO_EVENTS);
}

void appending_runs_nothing(void)
{
    writing_list(NULL);
    READ(list, NO_EVENTS);
}

void within_a_regular_list(bool faulty)
{
    list_t regular = new_regular_list(faulty ? 0 : LIST_IN_ORDER);
    WRITE(regular, NO_EVENTS); // related
    READ(regular, NO_EVENTS);  // finds: race
    zeCommandListClose(regular);
    EXECUTE(queue, regular, NULL);
}

void barrier_in_a_regular_list(void)
{
    list_t regular = new_regular_list(0);
    WRITE(regular, NO_EVENTS);
    zeCommandListAppendBarrier(regular, NO_EVENTS);
    READ(regular, NO_EVENTS);
    zeCommandListClose(regular);
    for (int round = 0; round < 3; round++) {
        EXECUTE(queue, regular, NULL);
        zeCommandQueueSynchronize(queue, FOREVER);
    }
}

void two_queues(bool faulty)
{
    event_t done = new_event();
    list_t writing = writing_list(done), reading = reading_list(faulty ? NULL : done);
    EXECUTE(queue, writing, NULL);
    EXECUTE(other_queue, reading, NULL); // finds: race
}

void waiting_list_is_executed_first(void)
{
    event_t done = new_event();
    list_t writing = writing_list(done), reading = reading_list(done);
    EXECUTE(other_queue, reading, NULL);
    EXECUTE(queue, writing, NULL);
}

void stale_signal_of_an_earlier_run(bool faulty)
{
    event_t done = new_event();
    list_t writing = writing_list(done);
    EXECUTE(queue, writing, NULL);
    zeCommandQueueSynchronize(queue, FOREVER);
    if (!faulty)
        zeEventHostReset(done);
    EXECUTE(queue, writing, NULL);
    READ(list, AFTER(done)); // finds: race
}

void fence(bool faulty)
{
    ze_fence_handle_t done = new_fence();
    list_t writing = writing_list(NULL);
    EXECUTE(queue, writing, done);
    if (!faulty)
        zeFenceHostSynchronize(done, FOREVER);
    READ(list, NO_EVENTS); // finds: race
}

void fence_follows_all_of_its_queue(void)
{
    ze_fence_handle_t done = new_fence();
    list_t writing = writing_list(NULL), empty = new_regular_list(0);
    zeCommandListClose(empty);
    EXECUTE(queue, writing, NULL);
    EXECUTE(queue, empty, done);
    zeFenceHostSynchronize(done, FOREVER);
    READ(list, NO_EVENTS);
}

void two_lists_on_one_queue(bool faulty)
{
    list_t writing = writing_list(NULL), reading = new_regular_list(0);
    if (!faulty)
        zeCommandListAppendBarrier(reading, NO_EVENTS);
    READ(reading, NO_EVENTS);
    zeCommandListClose(reading);
    EXECUTE(queue, writing, NULL);
    EXECUTE(queue, reading, NULL); // finds: race
}

void captured_graph(bool faulty)
{
    void *graph, *executable;
    REQUIRE(begin_capture(list, NULL) == ZE_RESULT_SUCCESS);
    WRITE(list, NO_EVENTS);
    end_capture(list, NULL, &graph);
    instantiate(keep(graph, destroy_graph), NULL, &executable);
    append_graph(list, keep(executable, destroy_executable_graph), NULL, NO_EVENTS);
    READ(faulty ? other_list : list, NO_EVENTS); // finds: race
}

void fence_that_is_reset(void)
{
    ze_fence_handle_t done = new_fence();
    list_t writing = writing_list(NULL);
    for (int round = 0; round < 3; round++) {
        EXECUTE(queue, writing, done);
        REQUIRE(zeFenceQueryStatus(done) == ZE_RESULT_SUCCESS);
        zeFenceReset(done);
        READ(list, NO_EVENTS);
        finish(list);
    }
}

void list_run_by_an_immediate_list(bool faulty)
{
    event_t done = new_event();
    list_t writing = writing_list(NULL);
    REQUIRE(append_lists(list, 1, &writing, SIGNALS(done)) == ZE_RESULT_SUCCESS);
    READ(other_list, NULL, !faulty, &done); // finds: race
}

void free_while_a_fill_runs(bool faulty)
{
    WRITE(list, NO_EVENTS); // related
    finish(faulty ? other_list : list);
    zeMemFree(context, take(block)); // finds: free-while-in-use
}

void free_while_a_list_runs(bool faulty)
{
    list_t writing = writing_list(NULL);
    EXECUTE(queue, writing, NULL);
    zeCommandQueueSynchronize(faulty ? other_queue : queue, FOREVER);
    zeMemFree(context, take(block)); // finds: free-while-in-use
}

void free_that_defers(bool faulty)
{
    ze_memory_free_ext_desc_t how = {ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, NULL,
                                     faulty ? 0 : ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE};
    WRITE(list, NO_EVENTS);                   // related
    zeMemFreeExt(context, &how, take(block)); // finds: free-while-in-use
}

void free_that_blocks(void)
{
    ze_memory_free_ext_desc_t how = {ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, NULL,
                                     ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE};
    WRITE(list, NO_EVENTS);
    zeMemFreeExt(context, &how, take(block));
}

void list_destroyed_while_it_runs(bool faulty)
{
    list_t writing = writing_list(NULL);
    EXECUTE(queue, writing, NULL);
    zeCommandQueueSynchronize(faulty ? other_queue : queue, FOREVER);
    zeCommandListDestroy(take(writing)); // finds: free-while-in-use
}

void list_reset_while_it_runs(bool faulty)
{
    list_t writing = writing_list(NULL);
    ze_fence_handle_t fence = new_fence();
    EXECUTE(queue, writing, fence);
    if (!faulty)
        zeFenceHostSynchronize(fence, FOREVER);
    // finds: free-while-in-use
    // says: is reset while
    zeCommandListReset(writing);
    zeCommandListDestroy(take(writing));
}

void queue_destroyed_while_it_runs(bool faulty)
{
    ze_command_queue_handle_t on = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    event_t done = new_event();
    list_t writing = writing_list(done);
    EXECUTE(on, writing, NULL);
    if (!faulty)
        zeEventHostSynchronize(done, FOREVER);
    zeCommandQueueDestroy(take(on)); // finds: free-while-in-use
    zeEventHostSynchronize(done, FOREVER);
}

void kernel_destroyed_while_it_runs(bool faulty)
{
    ze_kernel_handle_t kernel = kernel_on("modify", block);
    zeCommandListAppendLaunchKernel(list, kernel, &one_group, NO_EVENTS); // related
    finish(faulty ? other_list : list);
    zeKernelDestroy(take(kernel)); // finds: free-while-in-use
}

void event_destroyed_before_its_signal(bool faulty)
{
    event_t done = new_event();
    WRITE(list, SIGNALS(done)); // related
    finish(faulty ? other_list : list);
    zeEventDestroy(take(done)); // finds: free-while-in-use
}

/* The usual end of a program that knows no call to wait for an immediate list. */
void list_destroyed_after_its_last_event(void)
{
    list_t on = new_immediate_list(0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    event_t written = new_event(), read = new_event();
    WRITE(on, SIGNALS(written));
    zeCommandListAppendWaitOnEvents(on, 1, &written);
    READ(on, SIGNALS(read));
    zeEventHostSynchronize(read, FOREVER);
    zeCommandListDestroy(take(on));
}

/* The list has nothing left to do, although no queue or fence says so. */
void regular_list_destroyed_after_its_last_event(void)
{
    event_t done = new_event();
    list_t writing = writing_list(done);
    EXECUTE(queue, writing, NULL);
    zeEventHostSynchronize(done, FOREVER);
    zeMemFree(context, take(block));
    zeCommandListDestroy(take(writing));
}
