// One leak, in a file small enough to compile in several ways.
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

__attribute__((noinline)) bool prepare(sycl::queue &queue)
{
    sycl::free(sycl::malloc_shared<int>(16, queue), queue);
    return sycl::malloc_shared<int>(16, queue) != nullptr; // line: leak
}

int main()
{
    sycl::queue queue;
    return !prepare(queue);
}
