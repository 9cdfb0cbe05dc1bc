// SYCL programs that reach other parts of Unified Runtime than sycl_workloads.cpp does, chosen by
// name on the command line.
#include <sycl/sycl.hpp>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <iostream>
#include <unistd.h>
#include <vector>

#define PROGRAM extern "C" __attribute__((visibility("default"))) void

constexpr size_t count = 64;

PROGRAM queries(sycl::queue &queue)
{
    namespace info = sycl::info::device;
    sycl::device device = queue.get_device();
    std::cout << device.get_info<info::vendor>() << '\n'
              << device.get_info<info::max_work_item_sizes<3>>()[2] << '\n'
              << device.get_info<info::sub_group_sizes>().size() << '\n'
              << device.get_info<info::single_fp_config>().size() << '\n'
              << device.get_info<info::partition_properties>().size() << '\n'
              << device.get_info<info::is_available>() << '\n'
              << device.get_platform().get_info<sycl::info::platform::name>() << '\n';
    int *data = sycl::aligned_alloc_shared<int>(256, count, queue);
    std::cout << int(sycl::get_pointer_type(data, queue.get_context())) << '\n';
    sycl::free(data, queue);
}

constexpr sycl::specialization_id<int> factor(2);
class specialised;

PROGRAM bundle(sycl::queue &queue)
{
    auto input =
        sycl::get_kernel_bundle<specialised, sycl::bundle_state::input>(queue.get_context());
    input.set_specialization_constant<factor>(7);
    auto linked = sycl::link(sycl::compile(input));
    int *result = sycl::malloc_shared<int>(1, queue);
    queue.submit([&](sycl::handler &handler) {
        handler.use_kernel_bundle(linked);
        handler.single_task<specialised>(
            [=](sycl::kernel_handler own) { *result = own.get_specialization_constant<factor>(); });
    });
    queue.wait();
    std::printf("%d\n", *result);
    sycl::free(result, queue);
}

PROGRAM local_memory(sycl::queue &queue)
{
    int *data = sycl::malloc_shared<int>(count, queue);
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<int> tile(8, handler);
        handler.parallel_for(sycl::nd_range<3>({4, 4, 4}, {2, 2, 2}), [=](sycl::nd_item<3> item) {
            tile[item.get_local_linear_id()] = 3;
            sycl::group_barrier(item.get_group());
            data[item.get_global_linear_id()] = tile[7 - item.get_local_linear_id()];
        });
    });
    queue.wait();
    std::printf("%d\n", data[count - 1]);
    sycl::free(data, queue);
}

PROGRAM buffer_copies(sycl::queue &queue)
{
    std::vector<int> host(count);
    sycl::buffer<int, 2> grid({8, 8});
    sycl::buffer<int> whole(count), part(whole, 32, 32);
    queue.submit([&](sycl::handler &handler) { handler.fill(grid.get_access(handler), 4); });
    queue.submit([&](sycl::handler &handler) {
        sycl::accessor corner(grid, handler, sycl::range(2, 2), sycl::id(1, 1), sycl::read_only);
        handler.copy(corner, host.data());
    });
    queue.wait();
    queue.submit([&](sycl::handler &handler) { handler.fill(part.get_access(handler), host[0]); });
    queue.wait();
    std::printf("%d\n", sycl::host_accessor(whole)[40]);
}

PROGRAM hints_and_events(sycl::queue &plain)
{
    sycl::queue queue(plain.get_context(), plain.get_device(),
                      sycl::property::queue::enable_profiling());
    int *data = sycl::malloc_shared<int>(count, queue);
    sycl::event filled = queue.fill(data, 5, count);
    sycl::event fetched = queue.prefetch(data, count, filled);
    queue.ext_oneapi_submit_barrier({filled, fetched}).wait();
    std::printf("%d\n", data[3]);
    sycl::free(data, queue);
}

PROGRAM talks(sycl::queue &queue)
{
    std::printf("before\n");
    void *data = sycl::malloc_host(12345, queue);
    std::cout << "between\n";
    sycl::free(data, queue);
    dprintf(STDOUT_FILENO, "after\n");
}

PROGRAM talks_unsynchronised(sycl::queue &queue)
{
    std::ios::sync_with_stdio(false);
    talks(queue);
}

PROGRAM fails(sycl::queue &)
{
    std::exit(7);
}

PROGRAM is_killed(sycl::queue &queue)
{
    (void)sycl::malloc_host(12345, queue);
    std::raise(SIGKILL);
}

PROGRAM leaks(sycl::queue &queue)
{
    std::printf("%p\n", sycl::malloc_shared(count, queue)); // line: first leak
    std::printf("%p\n", sycl::malloc_device(count, queue)); // line: second leak
}

PROGRAM frees_twice(sycl::queue &queue)
{
    std::signal(SIGABRT, [](int) {});
    void *data = sycl::malloc_shared(count, queue);
    sycl::free(data, queue); // line: first free
    std::printf("%p\n", data);
    try {
        sycl::free(data, queue); // line: second free
    } catch (const sycl::exception &) {
    }
    std::printf("went on\n");
}

// These kernels keep a pointer among their arguments, yet never follow it.
template <typename Holder> static void mention(sycl::queue &queue, Holder holder)
{
    auto kernel = [=](sycl::id<1> i) {
        if (i[0] == count)
            *holder = 0;
    };
    queue.submit([&](sycl::handler &handler) { handler.parallel_for(1, kernel); }); // line: launch
    queue.wait();
}

struct view {
    size_t size;
    int *data;

    int &operator*() const
    {
        return data[size - 1];
    }
};

PROGRAM null_argument(sycl::queue &queue)
{
    mention<int *>(queue, nullptr);
}

PROGRAM host_argument(sycl::queue &queue)
{
    int own = 0;
    mention(queue, &own);
}

PROGRAM freed_argument(sycl::queue &queue)
{
    int *data = sycl::malloc_device<int>(count, queue);
    sycl::free(data, queue);
    mention(queue, data);
}

PROGRAM freed_inside_an_argument(sycl::queue &queue)
{
    int *data = sycl::malloc_device<int>(count, queue);
    sycl::free(data, queue);
    mention(queue, view{count, data});
}

PROGRAM buffer_on_usm(sycl::queue &queue)
{
    int *data = sycl::malloc_device<int>(count, queue);
    try {
        sycl::buffer<int> buffer(data, 2 * count);
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor unread(buffer, handler, sycl::read_only);
            handler.single_task([=] { (void)unread; });
        });
    } catch (const sycl::exception &) {
    }
    sycl::free(data, queue);
}

int main(int argc, char **argv)
{
    void *program = argc == 2 ? dlsym(RTLD_DEFAULT, argv[1]) : nullptr;
    if (!program)
        return 2;
    sycl::queue queue;
    reinterpret_cast<void (*)(sycl::queue &)>(program)(queue);
}
