// Correct SYCL programs, chosen by name on the command line. One file, since each takes seconds to
// compile.
#include <sycl/sycl.hpp>

#include <atomic>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace kernels
{
template <typename T> class scale;
}

constexpr size_t count = 256;

static int usm()
{
    sycl::queue queue{sycl::property::queue::in_order()};
    std::vector<int> host(count, 3);
    int *device = sycl::malloc_device<int>(count, queue);
    int *shared = sycl::malloc_shared<int>(count, queue); // line: shared
    int *pinned = sycl::malloc_host<int>(count, queue);
    queue.memcpy(device, host.data(), count * sizeof(int));
    queue.memset(shared, 0, count * sizeof(int));
    auto scale = [=](sycl::id<1> i) { shared[i] += 2 * device[i]; }; // line: scale
    for (int round = 0; round < 3; round++)
        queue.parallel_for<kernels::scale<int>>(count, scale);
    queue.memcpy(pinned, shared, count * sizeof(int)).wait();
    int result = pinned[7];
    sycl::free(device, queue);
    sycl::free(shared, queue);
    sycl::free(pinned, queue);
    return result;
}

static int buffers()
{
    std::vector<int> in(count, 5), out(count);
    {
        sycl::queue first, second;
        sycl::buffer<int> a(in.data(), count), b(out.data(), count);
        first.submit([&](sycl::handler &handler) {
            sycl::accessor from(a, handler, sycl::read_only);
            sycl::accessor to(b, handler, sycl::write_only);
            handler.parallel_for(sycl::nd_range<2>({16, 16}, {4, 4}), [=](sycl::nd_item<2> item) {
                to[item.get_global_linear_id()] = from[item.get_global_linear_id()] + 1;
            });
        });
        second.submit([&](sycl::handler &handler) {
            sycl::accessor both(b, handler, sycl::read_write);
            handler.single_task([=] { both[7] *= 2; });
        });
    }
    return out[7];
}

static int host_task()
{
    sycl::queue queue;
    int *value = sycl::malloc_shared<int>(1, queue);
    sycl::event set = queue.single_task([=] { *value = 20; });
    set.wait();
    sycl::event added = queue.submit([&](sycl::handler &handler) {
        handler.depends_on(set);
        handler.host_task([=] { *value += 1; });
    });
    added.wait();
    queue.single_task(added, [=] { *value *= 2; }).wait();
    int result = *value;
    sycl::free(value, queue);
    return result;
}

// What follows a host task or a host accessor is enqueued later, from another line or thread.
static int deferred()
{
    sycl::queue queue;
    sycl::buffer<int> buffer(count);
    int *value = sycl::malloc_shared<int>(1, queue);
    std::atomic<bool> is_submitted{false};
    auto add = [&](sycl::handler &handler) {
        sycl::accessor to(buffer, handler, sycl::read_write);
        handler.single_task([=] { to[0] += 1; });
    };
    {
        sycl::host_accessor held(buffer);
        held[0] = 0;
        queue.submit(add); // line: behind an accessor
    }
    sycl::event gate = queue.submit([&](sycl::handler &handler) {
        sycl::accessor to(buffer, handler, sycl::read_write);
        handler.host_task([&is_submitted, to] {
            while (!is_submitted)
                std::this_thread::yield();
            to[0] += 1;
        });
    });
    for (int round = 0; round < 3; round++)
        queue.submit(add); // line: behind a task
    auto twice = [=] { *value *= 2; };
    sycl::event set = queue.memset(value, 1, sizeof *value, gate); // line: deferred fill
    queue.single_task(set, twice);                                 // line: deferred shortcut
    is_submitted = true;
    queue.wait();
    sycl::free(value, queue);
    return sycl::host_accessor(buffer)[0];
}

// The queue's wait first waits for the host task, which is long over, and then for the fill.
static int nested_wait()
{
    sycl::queue queue;
    int *value = sycl::malloc_shared<int>(1, queue);
    {
        sycl::buffer<int> buffer(count);
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor to(buffer, handler, sycl::write_only);
            handler.single_task([=] { to[0] = 1; });
        });
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor to(buffer, handler, sycl::read_write);
            handler.host_task([=] { to[0] += 1; });
        });
    }
    queue.memset(value, 0, sizeof *value);
    queue.wait();
    int result = *value;
    sycl::free(value, queue);
    return result;
}

static int profiled()
{
    sycl::queue queue{sycl::property::queue::enable_profiling()};
    int *value = sycl::malloc_shared<int>(1, queue);
    sycl::event set = queue.memset(value, 0, sizeof *value);
    set.wait();
    auto begin = set.get_profiling_info<sycl::info::event_profiling::command_start>();
    auto end = set.get_profiling_info<sycl::info::event_profiling::command_end>();
    set.wait();
    sycl::free(value, queue);
    return begin <= end;
}

static int fill_and_sum(sycl::queue &queue, int with)
{
    int *data = sycl::malloc_shared<int>(count, queue);
    queue.parallel_for(count, [=](sycl::id<1> i) { data[i] = with; }).wait();
    int result = data[0] + data[count - 1];
    sycl::free(data, queue);
    return result;
}

static int threads()
{
    sycl::queue first, second;
    // Once before the threads, so that which of them builds the kernel is no matter of timing.
    int results[] = {fill_and_sum(first, 1), 0, 0};
    std::thread one([&] { results[1] = fill_and_sum(first, 10); });
    std::thread two([&] { results[2] = fill_and_sum(second, 100); });
    one.join();
    two.join();
    return results[0] + results[1] + results[2];
}

static int exception()
{
    sycl::queue queue;
    int value = 0;
    try {
        queue.memcpy(nullptr, &value, sizeof value).wait(); // line: exception
    } catch (const sycl::exception &) {
        return 1;
    }
    return 0;
}

static sycl::ext::oneapi::experimental::device_global<int[4]> global;

static int device_global()
{
    sycl::queue queue;
    int result = 0;
    queue.single_task([=] { global[1] = 9; }).wait();
    queue.memcpy(&result, global, sizeof result, sizeof(int)).wait();
    return result;
}

// exit() skips the queue's destructor, so the runtime keeps all that it made, its own memory too.
static int early_exit()
{
    sycl::queue queue;
    sycl::buffer<int> buffer(count);
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor to(buffer, handler, sycl::write_only);
        handler.single_task([=] { to[0] = global[0]; });
    });
    queue.wait();
    std::puts("0");
    std::exit(0);
}

int main(int argc, char **argv)
{
    const std::map<std::string, int (*)()> workloads = {
        {"usm", usm},
        {"buffers", buffers},
        {"host_task", host_task},
        {"deferred", deferred},
        {"nested_wait", nested_wait},
        {"profiled", profiled},
        {"threads", threads},
        {"exception", exception},
        {"device_global", device_global},
        {"early_exit", early_exit},
    };
    auto workload = workloads.find(argc == 2 ? argv[1] : "");
    if (workload == workloads.end())
        return 2;
    std::printf("%d\n", workload->second());
}
