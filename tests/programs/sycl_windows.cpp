// `spin` polls an event that is held back, and prints how often. `earlier` uses a kernel and memory
// from before the window.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>

class Increment;

static bool is_complete(const sycl::event &event)
{
    return event.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
}

static void spin(sycl::queue &queue, int *data, long count)
{
    constexpr sycl::backend opencl = sycl::backend::opencl;
    sycl::context context = queue.get_context();
    cl_context native = sycl::get_native<opencl>(context);
    cl_event gate = clCreateUserEvent(native, nullptr);
    sycl::event filled = queue.memset(data, 0, 4, sycl::make_event<opencl>({gate}, context));
    long polls = 0;
    for (; polls < count; polls++)
        if (is_complete(filled))
            std::abort();
    clSetUserEventStatus(gate, CL_COMPLETE);
    for (polls++; !is_complete(filled); polls++)
        continue;
    queue.memset(data, 1, 4).wait();
    clReleaseEvent(gate);
    clReleaseContext(native);
    std::printf("%ld\n", polls);
}

static void earlier(sycl::queue &queue, int *data, const char *resume)
{
    int value = 0;
    for (int round = 0; round < 4; round++) {
        if (round == 1 && std::system(resume) != 0)
            std::abort();
        queue.memcpy(data, &value, sizeof value).wait();
        queue.single_task<Increment>([=] { ++*data; }).wait(); // line: launch
        queue.memcpy(&value, data, sizeof value).wait();
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 3;
    sycl::queue queue;
    int *data = sycl::malloc_device<int>(1, queue);
    if (std::string(argv[1]) == "spin")
        spin(queue, data, std::strtol(argv[2], nullptr, 10));
    else
        earlier(queue, data, argv[2]);
    sycl::free(data, queue);
}
