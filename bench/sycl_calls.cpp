// Usage: sycl_calls query|submit COUNT
#include <sycl/sycl.hpp>

#include <string>

#include "timing.h"

// One Unified Runtime call each: urContextGetInfo.
static void query(sycl::queue &queue, long count)
{
    sycl::context context = queue.get_context();
    while (count--)
        context.get_info<sycl::info::context::reference_count>();
}

static void submit(sycl::queue &queue, long count)
{
    constexpr long batch = 100;
    while (count--) {
        queue.single_task([] {});
        if (count % batch == 0)
            queue.wait();
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    auto loop = std::string(argv[1]) == "query" ? query : submit;
    long count = std::stol(argv[2]);
    sycl::queue queue{sycl::property::queue::in_order()};
    // The first launch compiles the kernel.
    loop(queue, 1);
    double start = timing_now();
    loop(queue, count);
    timing_report(start, count);
}
