// Usage: sycl_calls query|submit|profile COUNT
//        sycl_calls query|submit|profile REQUESTS REPLIES
// The second form takes turns: see turns.py.
#include <sycl/sycl.hpp>

#include <string>
#include <vector>

#include "turns.h"

constexpr long batch = 100;

// One Unified Runtime call each: urContextGetInfo.
static void query(sycl::queue &queue, long count)
{
    sycl::context context = queue.get_context();
    while (count--)
        context.get_info<sycl::info::context::reference_count>();
}

static sycl::event launch(sycl::queue &queue)
{
    return queue.single_task([] {});
}

static void submit(sycl::queue &queue, long count)
{
    while (count--) {
        launch(queue);
        if (count % batch == 0)
            queue.wait();
    }
}

// The least that a program must do for its own device times.
static void profile(sycl::queue &queue, long count)
{
    std::vector<sycl::event> events;
    while (count--) {
        events.push_back(launch(queue));
        if (count % batch)
            continue;
        queue.wait();
        for (const sycl::event &event : events) {
            event.get_profiling_info<sycl::info::event_profiling::command_start>();
            event.get_profiling_info<sycl::info::event_profiling::command_end>();
        }
        events.clear();
    }
}

static void (*loop)(sycl::queue &queue, long count);
static sycl::queue *the_queue;

static double run_burst(long count)
{
    double start = nanoseconds_now();
    loop(*the_queue, count);
    return nanoseconds_now() - start;
}

int main(int argc, char **argv)
{
    std::string name = argc == 3 || argc == 4 ? argv[1] : "";
    loop = name == "query"     ? query
           : name == "submit"  ? submit
           : name == "profile" ? profile
                               : nullptr;
    if (!loop) {
        fputs("usage: sycl_calls query|submit|profile COUNT | REQUESTS REPLIES\n", stderr);
        return 2;
    }
    keep_to_cores(0, 1);
    wake_without_preempting();
    sycl::property::queue::in_order in_order;
    sycl::queue queue{loop == profile
                          ? sycl::property_list{in_order, sycl::property::queue::enable_profiling()}
                          : sycl::property_list{in_order}};
    the_queue = &queue;
    // The first launch compiles the kernel.
    run_burst(1);
    if (argc == 4)
        take_turns(argv + 2, run_burst);
    else
        printf("%.1f ns a step\n", run_burst(std::stol(argv[2])) / std::stod(argv[2]));
}
