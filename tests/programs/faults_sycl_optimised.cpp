// What is known of a kernel's pointers only once the compiler has optimised it.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <string>
#include <utility>

constexpr size_t count = 1 << 20;

static void add(sycl::queue &queue, const int *from, int *to)
{
    queue.parallel_for(count, [=](sycl::id<1> i) { to[i] += from[i]; }); // line: add
}

// Intel's runtime lays blocks of this size back to back, so `end` is also where the next starts.
static void up_to_a_freed_neighbour(sycl::queue &queue, int **blocks)
{
    std::sort(blocks, blocks + 3);
    int first = blocks[0] + count == blocks[1] ? 0 : 1;
    int *begin = blocks[first], *end = begin + count;
    if (end != blocks[first + 1])
        std::exit(3);
    sycl::free(std::exchange(blocks[first + 1], nullptr), queue);
    queue.single_task([=] { *begin = end[-1]; });
}

static void double_buffering(sycl::queue &queue, int **blocks)
{
    struct {
        int *of[2];
    } both = {{blocks[0], blocks[1]}};
    size_t current = blocks[0] == blocks[1];
    queue.parallel_for(count, [=](sycl::id<1> i) { both.of[current][i]++; });
    queue.memset(blocks[1], 0, count * sizeof(int)); // line: other half
}

int main(int, char **argv)
{
    sycl::queue queue;
    int *blocks[3];
    for (int *&block : blocks)
        block = sycl::malloc_device<int>(count, queue);
    std::string scenario = argv[1];
    if (scenario == "neighbour") {
        up_to_a_freed_neighbour(queue, blocks);
    } else if (scenario == "double_buffering") {
        double_buffering(queue, blocks);
    } else {
        int *input = sycl::malloc_device<int>(count + 64, queue);
        int *first = sycl::malloc_device<int>(count + 64, queue),
            *second = sycl::malloc_device<int>(count + 64, queue);
        add(queue, input, first);
        add(queue, scenario == "two_readers" ? input : first, second);
        queue.wait();
        for (int *block : {input, first, second})
            sycl::free(block, queue);
    }
    queue.wait();
    for (int *block : blocks)
        sycl::free(block, queue);
}
