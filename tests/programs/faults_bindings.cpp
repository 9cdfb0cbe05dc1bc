// A program of opencl.hpp that, given an argument, leaks a buffer and overruns another.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

int main(int argc, char **)
{
    bool faulty = argc > 1;
    char host[128];
    cl::Context context(CL_DEVICE_TYPE_CPU);
    cl::CommandQueue queue(context, context.getInfo<CL_CONTEXT_DEVICES>().front());
    cl::Buffer small(context, CL_MEM_READ_WRITE, 64); // line: leak
    cl::Buffer copy = small;
    cl::Event done;
    queue.enqueueReadBuffer(copy, CL_TRUE, 0, 64 + faulty, host, nullptr, &done); // line: overrun
    // Takes the reference from its owner, as code that mixes the two interfaces does.
    if (faulty)
        copy() = nullptr;
}
