// One leak, and with an argument a use after free, in a file small enough to compile in several
// ways.
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

__attribute__((noinline)) bool prepare(sycl::queue &queue)
{
    sycl::free(sycl::malloc_shared<int>(16, queue), queue);
    return sycl::malloc_shared<int>(16, queue) != nullptr; // line: leak
}

__attribute__((noinline)) void use_after_free(sycl::queue &queue)
{
    static char host[4096];
    char *data = sycl::malloc_device<char>(sizeof host, queue);
    queue.memcpy(host, data, sizeof host).wait();
    sycl::free(data, queue);
    queue.memcpy(host, data, 64).wait(); // line: use after free
}

int main(int argc, char **)
{
    sycl::queue queue;
    if (argc > 1)
        use_after_free(queue);
    return !prepare(queue);
}
