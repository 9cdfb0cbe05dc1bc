// Faulty SYCL programs and their correct forms, laid out as scenario.h says. One file, since each
// takes seconds to compile.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <memory>
#include <thread>
#include <vector>

constexpr size_t size = 4096, half = size / 2, mib = 1 << 20;
constexpr sycl::backend opencl = sycl::backend::opencl;

static char host[2 * size];

// Queues of one context, and the memory to free when the scenario has returned or thrown.
struct fixture {
    sycl::queue queue;
    sycl::context context = queue.get_context();
    sycl::device device = queue.get_device();
    sycl::queue ordered{context, device, sycl::property::queue::in_order()};
    sycl::queue other{context, device, sycl::property::queue::in_order()};
    std::vector<void *> kept;

    char *keep(void *block)
    {
        kept.push_back(block);
        return static_cast<char *>(block);
    }

    char *block(size_t bytes = size)
    {
        return keep(sycl::malloc_device(bytes, queue));
    }

    ~fixture()
    {
        for (sycl::queue *each : {&queue, &ordered, &other})
            each->wait();
        for (void *each : kept)
            sycl::free(each, context);
    }
};

// Keeps a captured pointer among the kernel's arguments, yet never follows it: no launch here has
// this many work-items.
static void mention(char *data, sycl::id<1> item)
{
    if (item[0] == mib)
        *data = 0;
}

struct view {
    size_t count;
    char *data;
};

#define SCENARIO extern "C" void

SCENARIO leaked_shared_memory(fixture &f, bool faulty)
{
    int *data = sycl::malloc_shared<int>(size, f.queue); // finds: memory-leak
    if (!faulty)
        sycl::free(data, f.queue);
}

SCENARIO leaked_device_memory(fixture &f, bool faulty)
{
    for (int round = 0; round < 3; round++) {
        void *data = sycl::aligned_alloc_device(64, size, f.queue); // finds: memory-leak x3
        if (!faulty)
            sycl::free(data, f.queue);
    }
}

SCENARIO leaked_through_an_allocator(fixture &f, bool faulty)
{
    sycl::usm_allocator<int, sycl::usm::alloc::host> allocator(f.queue);
    int *data = allocator.allocate(size); // finds: memory-leak
    if (!faulty)
        allocator.deallocate(data, size);
}

// exit() excuses the queues, whose destructors it skips, but not the memory.
SCENARIO exit_with_live_queues(fixture &f, bool faulty)
{
    char *data = sycl::malloc_device<char>(size, f.queue); // finds: memory-leak
    sycl::event done = f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(data, i); });
    done.wait();
    if (!faulty)
        sycl::free(data, f.queue);
    std::exit(0);
}

SCENARIO leaked_context(fixture &f, bool faulty)
{
    auto *extra = new sycl::context(f.device); // finds: object-leak warning
    if (!faulty)
        delete extra;
}

// The buffer keeps its queue alive, which is no fault of its own.
SCENARIO leaked_buffer(fixture &f, bool faulty)
{
    sycl::queue own(f.context, f.device);
    auto *kept = new sycl::buffer<char>(size);
    // finds: memory-leak
    // says: this is its first use
    own.submit([&](sycl::handler &handler) {
        sycl::accessor out(*kept, handler, sycl::write_only);
        handler.single_task([=] { out[0] = 0; });
    });
    own.wait();
    if (!faulty)
        delete kept;
}

SCENARIO freed_by_a_static_destructor(fixture &f)
{
    static struct owner {
        sycl::queue queue;
        void *data = sycl::malloc_device(size, queue);
        ~owner()
        {
            sycl::free(data, queue);
        }
    } late{f.queue};
}

SCENARIO reduction(fixture &f)
{
    int *sum = reinterpret_cast<int *>(f.keep(sycl::malloc_shared(sizeof(int), f.queue)));
    for (int round = 0; round < 2; round++)
        f.ordered.parallel_for(sycl::range<1>(size), sycl::reduction(sum, sycl::plus<>()),
                               [](sycl::id<1>, auto &total) { total += 1; });
}

SCENARIO freed_twice(fixture &f, bool faulty)
{
    void *data = sycl::malloc_device(size, f.queue); // related: allocated
    sycl::free(data, f.queue);                       // related: freed
    sycl::free(faulty ? data : nullptr, f.queue);    // finds: double-free
}

SCENARIO interior_pointer_freed(fixture &f, bool faulty)
{
    char *data = f.keep(sycl::malloc_shared(size, f.queue)); // related: allocated
    sycl::free(faulty ? data + 64 : nullptr, f.queue);       // finds: invalid-free
}

SCENARIO static_memory_freed(fixture &f, bool faulty)
{
    sycl::free(faulty ? host : nullptr, f.queue); // finds: invalid-free
}

SCENARIO freed_in_another_context(fixture &f, bool faulty)
{
    sycl::context extra(f.device);
    char *data = f.keep(sycl::malloc_shared(size, f.queue)); // related: allocated
    sycl::free(faulty ? data : nullptr, extra);              // finds: invalid-free
}

SCENARIO copy_from_freed_memory(fixture &f, bool faulty)
{
    char *live = f.block();
    char *data = sycl::malloc_device<char>(size, f.queue); // related: allocated
    sycl::free(data, f.queue);                             // related: freed
    f.queue.memcpy(host, faulty ? data : live, size);      // finds: use-after-free
}

SCENARIO freed_pointer_captured(fixture &f, bool faulty)
{
    char *live = f.block();
    char *freed = sycl::malloc_device<char>(size, f.queue); // related: allocated
    sycl::free(freed, f.queue);                             // related: freed
    char *data = faulty ? freed : live;
    f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(data, i); }); // finds: use-after-free
}

SCENARIO freed_pointer_in_a_captured_struct(fixture &f, bool faulty)
{
    char *live = f.block();
    char *freed = sycl::malloc_device<char>(size, f.queue); // related: allocated
    sycl::free(freed, f.queue);                             // related: freed
    view all{size, faulty ? freed : live};
    f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(all.data, i); }); // finds: use-after-free
}

SCENARIO copy_past_the_end(fixture &f, bool faulty)
{
    char *data = f.keep(sycl::malloc_device(size, f.queue)); // related: allocated
    f.queue.memcpy(host, data + half, half + faulty);        // finds: out-of-bounds
}

SCENARIO memset_past_the_end(fixture &f, bool faulty)
{
    f.queue.memset(f.block(100), 0, 100 + faulty); // finds: out-of-bounds
}

SCENARIO prefetch_past_the_end(fixture &f, bool faulty)
{
    char *data = f.keep(sycl::malloc_shared(size, f.queue)); // related: allocated
    f.queue.prefetch(data, size + faulty);                   // finds: out-of-bounds
}

SCENARIO advice_past_the_end(fixture &f, bool faulty)
{
    char *data = f.keep(sycl::malloc_shared(size, f.queue)); // related: allocated
    f.queue.mem_advise(data, size + faulty, 0);              // finds: out-of-bounds
}

SCENARIO null_destination(fixture &f, bool faulty)
{
    f.queue.memcpy(faulty ? nullptr : f.block(), host, size); // finds: null-pointer
}

SCENARIO null_memset(fixture &f, bool faulty)
{
    f.queue.memset(faulty ? nullptr : f.block(), 0, size); // finds: null-pointer
}

SCENARIO null_pointer_captured(fixture &f, bool faulty)
{
    char *data = faulty ? nullptr : f.block();
    // finds: null-pointer warning
    f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(data, i); });
}

SCENARIO memory_of_another_context(fixture &f, bool faulty)
{
    sycl::queue foreign(faulty ? sycl::context(f.device) : f.context, f.device);
    char *data = f.keep(sycl::malloc_device(size, f.queue)); // related: allocated
    foreign.memcpy(host, data, size).wait();                 // finds: wrong-memory
}

SCENARIO copy_within_a_block(fixture &f, bool faulty)
{
    char *data = f.block();
    f.queue.memcpy(data + half - faulty, data, half); // finds: overlapping-copy
}

SCENARIO copies_to_stack_heap_and_static_memory(fixture &f)
{
    char stack[size], *data = f.block();
    std::vector<char> heap(size);
    for (char *place : {stack, heap.data(), host}) {
        f.queue.memcpy(place, data, size).wait();
        f.queue.memcpy(data, place, size).wait();
    }
}

SCENARIO heap_memory_at_a_freed_device_address(fixture &f)
{
    char *target = f.block();
    // The heap may choose another hole of that size. Its blocks are kept until those are filled.
    std::vector<std::unique_ptr<char[]>> heap;
    while (heap.size() < 20) {
        char *freed = sycl::malloc_device<char>(64 * mib, f.queue);
        sycl::free(freed, f.queue);
        char *inside = heap.emplace_back(new char[64 * mib]).get() + mib;
        if (inside >= freed && inside < freed + 32 * mib) {
            f.queue.memcpy(target, inside, size).wait();
            return;
        }
    }
    std::exit(3);
}

SCENARIO zero_sizes(fixture &f)
{
    char *data = f.block();
    sycl::free(sycl::malloc_device(0, f.queue), f.queue);
    f.queue.memset(data, 0, size);
    f.queue.memcpy(data, data, 0);
    f.queue.memcpy(host, data + size, 0);
    f.queue.memset(nullptr, 0, 0);
}

// urUSMFree waits, but sycl::free does not promise to.
SCENARIO freed_under_a_kernel(fixture &f, bool faulty)
{
    char *data = sycl::malloc_device<char>(size, f.queue);
    f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(data, i); }); // related
    if (!faulty)
        f.queue.wait();
    sycl::free(data, f.queue); // finds: free-while-in-use
}

SCENARIO queue_destroyed_without_a_wait(fixture &f, bool faulty)
{
    char *data = sycl::malloc_device<char>(size, f.queue);
    sycl::event done = sycl::queue(f.context, f.device).memcpy(host, data, size); // related
    if (!faulty)
        done.wait();
    sycl::free(data, f.queue); // finds: free-while-in-use
}

SCENARIO default_queue_is_out_of_order(fixture &f, bool faulty)
{
    sycl::queue &queue = faulty ? f.queue : f.ordered;
    char *data = f.block();
    queue.memset(data, 0, size);    // related
    queue.memcpy(host, data, size); // finds: race
}

SCENARIO missing_dependency(fixture &f, bool faulty)
{
    char *data = f.block();
    sycl::event copied = f.ordered.memcpy(data, host, size); // related
    sycl::event after = faulty ? sycl::event() : copied;
    f.other.parallel_for(1, after, [=](sycl::id<1> i) { mention(data, i); }); // finds: race
}

SCENARIO halves_on_two_queues(fixture &f, bool faulty)
{
    char *data = f.block();
    f.ordered.memset(data, 0, half + faulty); // related
    f.other.memset(data + half, 1, half);     // finds: race
}

SCENARIO two_readers(fixture &f)
{
    char *data = f.block();
    f.ordered.memcpy(host, data, size);
    f.other.memcpy(host + size, data, size);
}

SCENARIO barrier_with_a_list_awaits_only_that(fixture &f, bool faulty)
{
    char *data = f.block();
    f.queue.memset(data, 0, size); // related
    if (faulty)
        f.queue.ext_oneapi_submit_barrier({f.other.memset(f.block(), 0, size)});
    else
        f.queue.ext_oneapi_submit_barrier();
    f.queue.memcpy(host, data, size); // finds: race
}

SCENARIO barrier_across_queues(fixture &f, bool faulty)
{
    char *data = f.block();
    // Not a barrier's event: for that the runtime polls the queue, and may find it done.
    sycl::event reached = f.ordered.memset(data, 0, size); // related
    (faulty ? f.queue : f.other).ext_oneapi_submit_barrier({reached});
    f.other.memcpy(host, data, size); // finds: race
}

SCENARIO polled_until_complete(fixture &f, bool faulty)
{
    using status = sycl::info::event::command_execution_status;
    char *data = f.block();
    sycl::event set = f.queue.memset(data, 0, size); // related
    while (!faulty && set.get_info<status>() != sycl::info::event_command_status::complete)
        std::this_thread::yield();
    f.queue.memcpy(host, data, size); // finds: race
}

SCENARIO second_thread(fixture &f, bool faulty)
{
    char *data = f.block();
    f.ordered.memset(data, 0, size); // related
    std::thread([&] { (faulty ? f.queue : f.ordered).wait(); }).join();
    f.other.memcpy(host, data, size); // finds: race
}

SCENARIO copy_beside_a_kernel(fixture &f, bool faulty)
{
    char *data = f.block();
    // related
    sycl::event ran = f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(data, i); });
    f.queue.memcpy(host, data, size, faulty ? sycl::event() : ran); // finds: possible-race
}

SCENARIO two_kernels(fixture &f, bool faulty)
{
    char *data = f.block(), *more = faulty ? data : f.block();
    f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(data, i); }); // related
    f.queue.parallel_for(1, [=](sycl::id<1> i) { mention(more, i); }); // finds: possible-race
}

// The scheduler meets these dependencies itself, with no event that the layer below could show.
SCENARIO ordered_through_a_host_task(fixture &f)
{
    char *data = sycl::malloc_device<char>(size, f.queue);
    sycl::event set = f.queue.memset(data, 0, size);
    sycl::event passed = f.queue.submit([&](sycl::handler &handler) {
        handler.depends_on(set);
        handler.host_task([] {});
    });
    f.queue.memcpy(host, data, size, passed).wait();
    sycl::free(data, f.queue);
}

SCENARIO host_task_in_an_in_order_queue(fixture &f)
{
    char *data = sycl::malloc_device<char>(size, f.queue);
    f.ordered.memset(data, 0, size);
    f.ordered.submit([](sycl::handler &handler) { handler.host_task([] {}); }).wait();
    sycl::free(data, f.queue);
}

// The copy is enqueued later, by the thread that ran the task.
SCENARIO slow_host_task(fixture &f)
{
    char *data = sycl::malloc_device<char>(size, f.queue);
    f.ordered.memset(data, 0, size);
    f.ordered.submit([](sycl::handler &handler) {
        handler.host_task([] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    });
    sycl::event copied = f.ordered.memcpy(host, data, size);
    f.other.memset(data, 1, size, copied).wait();
    sycl::free(data, f.queue);
}

SCENARIO queue_polled_until_empty(fixture &f, bool faulty)
{
    char *data = sycl::malloc_device<char>(size, f.queue);
    f.ordered.memcpy(host, data, size); // related
    while (!faulty && !f.ordered.ext_oneapi_empty())
        std::this_thread::yield();
    sycl::free(data, f.queue); // finds: free-while-in-use
}

SCENARIO threads_that_share_a_queue(fixture &f)
{
    auto work = [&] {
        for (int round = 0; round < 100; round++) {
            char mine[64], *data = sycl::malloc_device<char>(size, f.queue);
            sycl::event set = f.queue.memset(data, 0, size);
            set = f.queue.parallel_for(1, set, [=](sycl::id<1> i) { mention(data, i); });
            f.queue.memcpy(mine, data, sizeof mine, set).wait();
            sycl::free(data, f.queue);
        }
    };
    std::thread first(work), second(work);
    first.join();
    second.join();
}

// The runtime may do a 2D copy with a kernel of its own, whose reach it does not tell.
SCENARIO columns_on_two_queues(fixture &f)
{
    char *from = f.block(), *to = f.block();
    f.ordered.ext_oneapi_memcpy2d(to, 64, from, 64, 32, 64);
    f.other.ext_oneapi_memcpy2d(to + 32, 64, from + 32, 64, 32, 64);
}

static void copy_first(sycl::queue &queue, sycl::buffer<char> &from, sycl::buffer<char> &to)
{
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor in(from, handler, sycl::read_only);
        sycl::accessor out(to, handler, sycl::write_only);
        handler.single_task([=] { out[0] = in[0]; });
    });
}

// Two kernels that only read `shared` run unordered, which their accessors' modes make legal.
SCENARIO buffers_order_themselves(fixture &f)
{
    sycl::buffer<char> shared(host, size), left(size), right(size);
    copy_first(f.queue, shared, left);
    copy_first(f.other, shared, right);
    copy_first(f.queue, left, shared);
    f.queue.submit([&](sycl::handler &handler) {
        handler.fill(sycl::accessor(right, handler, sycl::write_only), char(1));
    });
    sycl::host_accessor{right}[0] = 2;
    copy_first(f.ordered, right, left);
    f.other.submit([&](sycl::handler &handler) {
        handler.copy(sycl::accessor(left, handler, sycl::read_only), host + size);
    });
}

SCENARIO sub_buffers_order_themselves(fixture &f)
{
    sycl::buffer<char> whole(host, size), from(size), to(size);
    sycl::buffer<char> low(whole, 0, half), high(whole, half, half);
    copy_first(f.queue, from, low);
    copy_first(f.other, from, high);
    copy_first(f.queue, whole, to);
}

SCENARIO buffer_shared_by_two_contexts(fixture &f)
{
    sycl::queue foreign(sycl::context(f.device), f.device);
    sycl::buffer<char> first(host, size), second(size);
    copy_first(f.queue, first, second);
    copy_first(foreign, second, first);
    copy_first(f.queue, first, second);
}

SCENARIO profiling_that_was_not_enabled(fixture &f, bool faulty)
{
    sycl::queue timed(f.context, f.device, sycl::property::queue::enable_profiling());
    sycl::event done = (faulty ? f.queue : timed).memset(f.block(), 0, size);
    done.wait();
    // finds: runtime-diagnostic
    // says: enable_profiling
    (void)done.get_profiling_info<sycl::info::event_profiling::command_end>();
}

// OpenCL and Unified Runtime refuse this too, beneath the exception.
SCENARIO group_too_large(fixture &f, bool faulty)
{
    sycl::nd_range<1> shape(mib, faulty ? mib : 64);
    f.queue.parallel_for(shape, [](sycl::nd_item<1>) {}); // finds: runtime-diagnostic
}

SCENARIO allocation_refused(fixture &f, bool faulty)
{
    f.keep(sycl::malloc_device(faulty ? size_t(1) << 60 : size, f.queue)); // finds: failed-call
}

// get_native retains for the caller, and make_buffer for itself.
SCENARIO native_buffer_wrapped(fixture &f, bool faulty)
{
    cl_context context = sycl::get_native<opencl>(f.context);
    cl_mem memory = clCreateBuffer(context, 0, size, nullptr, nullptr); // finds: memory-leak
    sycl::buffer<char> wrapped = sycl::make_buffer<opencl, char>(memory, f.context), from(size);
    copy_first(f.queue, from, wrapped);
    if (!faulty)
        clReleaseMemObject(memory);
    clReleaseContext(context);
}

SCENARIO native_queue_wrapped(fixture &f)
{
    cl_context context = sycl::get_native<opencl>(f.context);
    cl_device_id device = sycl::get_native<opencl>(f.device);
    cl_command_queue native = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    sycl::queue wrapped = sycl::make_queue<opencl>(native, f.context);
    char *data = f.block();
    wrapped.memset(data, 0, size);
    clFinish(native);
    f.other.memcpy(host, data, size);
    clReleaseCommandQueue(native);
    clReleaseContext(context);
}

SCENARIO native_wait_for_sycl_work(fixture &f, bool faulty)
{
    cl_command_queue native = sycl::get_native<opencl>(faulty ? f.other : f.ordered);
    char *data = f.block();
    f.ordered.memset(data, 0, size); // related
    clFinish(native);
    f.queue.memcpy(host, data, size); // finds: race
    clReleaseCommandQueue(native);
}

SCENARIO native_commands_in_a_host_task(fixture &f)
{
    sycl::buffer<char> first(host, size), second(size);
    copy_first(f.queue, first, second);
    f.queue.submit([&](sycl::handler &handler) {
        sycl::accessor data(second, handler, sycl::read_write);
        handler.host_task([=](sycl::interop_handle handle) {
            cl_command_queue queue = handle.get_native_queue<opencl>();
            cl_mem memory = handle.get_native_mem<opencl>(data).front();
            clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, size, host + size, 0, nullptr, nullptr);
            // The runtime retains the queue for the caller, though not the memory.
            clReleaseCommandQueue(queue);
        });
    });
    copy_first(f.other, second, first);
}

SCENARIO second_wait(fixture &f, bool faulty)
{
    sycl::event done = f.queue.memcpy(host, f.block(), size);
    if (faulty)
        done.wait();
    f.queue.wait(); // finds: redundant-sync
}

SCENARIO wait_between_commands_of_one_queue(fixture &f, bool faulty)
{
    sycl::queue &queue = faulty ? f.ordered : f.queue;
    char *from = f.block(), *to = f.block();
    queue.memset(from, 0, size);
    queue.wait(); // finds: redundant-sync
    queue.memcpy(to, from, size);
}

SCENARIO many_small_copies(fixture &f, bool faulty)
{
    char *data = f.block();
    for (int at = 0; at < 64 * (15 + faulty); at += 64) {
        // finds: small-transfers
        // costs: 16 calls, 1024 bytes
        f.ordered.memcpy(data + at, host + at, 64);
    }
}

SCENARIO copy_overwritten_unread(fixture &f, bool faulty)
{
    char *data = f.block();
    f.ordered.memcpy(data, host, size); // finds: redundant-transfer
    if (!faulty)
        f.ordered.parallel_for(1, [=](sycl::id<1> i) { mention(data, i); });
    f.ordered.memcpy(data, host + size, size);
}

SCENARIO pageable_source(fixture &f, bool faulty)
{
    static char pageable[mib];
    char *pinned = f.keep(sycl::malloc_host(mib, f.queue));
    // finds: pageable-transfer
    // costs: 1 calls, 1048576 bytes
    f.queue.memcpy(f.block(mib), faulty ? pageable : pinned, mib);
}

SCENARIO made_again_and_again(fixture &f, bool faulty)
{
    for (int round = 0; round < 10 + faulty; round++)
        sycl::free(sycl::malloc_device(size, f.queue), f.queue); // finds: alloc-churn
}

SCENARIO built_again_for_each_context(fixture &f, bool faulty)
{
    for (int round = 0; round < 2; round++) {
        sycl::queue queue(faulty ? sycl::context(f.device) : f.context, f.device);
        queue.single_task([] {}).wait(); // finds: repeated-build
    }
}

SCENARIO one_work_group(fixture &f, bool faulty)
{
    size_t units = f.device.get_info<sycl::info::device::max_compute_units>();
    sycl::nd_range<1> shape(64 * (faulty ? 1 : units), 64);
    f.queue.parallel_for(shape, [](sycl::nd_item<1>) {}); // finds: work-size
}

int main(int argc, char **argv)
{
    void *scenario = argc == 3 ? dlsym(RTLD_DEFAULT, argv[1]) : nullptr;
    if (!scenario)
        return 3;
    bool faulty = std::strcmp(argv[2], "faulty") == 0;
    fixture shared;
    try {
        if (std::strcmp(argv[2], "clean") == 0)
            reinterpret_cast<void (*)(fixture &)>(scenario)(shared);
        else
            reinterpret_cast<void (*)(fixture &, bool)>(scenario)(shared, faulty);
    } catch (const sycl::exception &refusal) {
        std::fprintf(stderr, "%s\n", refusal.what());
        return faulty ? 0 : 3;
    }
}
