/* The floor: the least that a tracer can do if its trace has times and survives a kill. It reads
 * the counter twice, and stores 40 bytes in a mapped file of the current folder. One thread only.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "layer.h"

enum { CHUNK_SIZE = 4 << 20 };

struct entry {
    uint32_t function;
    int32_t status;
    uint64_t begin, end, object, argument;
};

_Static_assert(sizeof(struct entry) == 40, "the floor is defined so");

static struct entry *chunk, *next, *end;

static inline uint64_t counter(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

static __attribute__((noinline)) void map_next_chunk(void)
{
    static off_t offset;
    if (chunk)
        munmap(chunk, CHUNK_SIZE);
    int file = open("floor.trace", O_RDWR | O_CREAT, 0600);
    if (posix_fallocate(file, offset, CHUNK_SIZE) != 0)
        abort();
    chunk = next = mmap(NULL, CHUNK_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    end = chunk + CHUNK_SIZE / sizeof *chunk;
    offset += CHUNK_SIZE;
    close(file);
}

static inline uint64_t before(uint32_t function, const void *object, uint64_t argument)
{
    (void)function, (void)object, (void)argument;
    return counter();
}

static inline void after(uint32_t function, const void *object, uint64_t argument, uint64_t begin,
                         cl_int status)
{
    uint64_t now = counter();
    if (next == end)
        map_next_chunk();
    *next++ = (struct entry){function, status, begin, now, (uintptr_t)object, argument};
}
