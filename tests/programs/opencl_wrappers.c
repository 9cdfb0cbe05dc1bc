/* A program as many are written: it makes its calls through small wrappers. Scenarios are chosen as
 * scenario.h says. */
#include "faults.h"

#include <pthread.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static void leak(size_t size)
{
    clCreateBuffer(context, 0, size, NULL, NULL); // line: leak
}

static void use_scratch(int rounds)
{
    for (int round = 0; round < rounds; round++)
        clReleaseMemObject(clCreateBuffer(context, 0, SIZE, NULL, NULL)); // line: scratch
}

static void fill(void)
{
    clEnqueueFillBuffer(queue, buffer, &zero, 1, 0, SIZE, NO_EVENTS);
    clFinish(queue);
}

void leaks_from_two_callers(void)
{
    leak(SIZE);                                   // line: first caller
    leak(HALF);                                   // line: second caller
    clCreateBuffer(context, 0, SIZE, NULL, NULL); // line: own leak
}

static void leak_twice_as_much(size_t size)
{
    leak(2 * size);
}

void leaks_through_two_wrappers(void)
{
    leak(SIZE);
    leak_twice_as_much(1); // line: first outer caller
    leak_twice_as_much(2); // line: second outer caller
}

void leaks_from_many_callers(void)
{
    leak(1);
    leak(2);
    leak(3);
    leak(4);
    leak(5);
    leak(6);
    leak(7);
    leak(8);
    leak(9);
    leak(10);
    leak(11);
}

void leaks_at_many_lines(void)
{
    clCreateBuffer(context, 0, 1, NULL, NULL);
    clCreateBuffer(context, 0, 2, NULL, NULL);
    clCreateBuffer(context, 0, 3, NULL, NULL);
    clCreateBuffer(context, 0, 4, NULL, NULL);
    clCreateBuffer(context, 0, 5, NULL, NULL);
    clCreateBuffer(context, 0, 6, NULL, NULL);
    clCreateBuffer(context, 0, 7, NULL, NULL);
    clCreateBuffer(context, 0, 8, NULL, NULL); // line: last leak
}

void leaks_at_many_lines_and_from_two_callers(void)
{
    leaks_at_many_lines();
    leak(1);
    leak(2);
}

/* The first allocation of each caller is no repeat. */
void scratch_for_two_callers(bool often)
{
    use_scratch(6);
    use_scratch(often ? 6 : 5);
}

void unordered_launches(void)
{
    cl_kernel kernel = kernel_on("modify", buffer);
    for (int step = 0; step < 2; step++)
        clEnqueueNDRangeKernel(unordered_queue, kernel, 1, NULL, &one, NULL, NO_EVENTS);
    clEnqueueReadBuffer(unordered_queue, buffer, CL_TRUE, 0, SIZE, host, NO_EVENTS);
}

static void *open_late(void *gate)
{
    usleep(100 * 1000);
    clSetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

void download_behind_slow_work(void)
{
    static char results[MIB];
    cl_mem memory = keep(clCreateBuffer(context, 0, MIB, NULL, NULL));
    cl_event gate = *new_event() = clCreateUserEvent(context, NULL);
    pthread_t opener;
    REQUIRE(pthread_create(&opener, NULL, open_late, gate) == 0);
    clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, MIB, results, AFTER(&gate));
    pthread_join(opener, NULL);
}

void idle_wait_in_a_long_run(void)
{
    fill();
    clFinish(queue);
    sleep(2);
    fill();
}

void allocations_between_commands(void)
{
    fill();
    for (int round = 0; round < 30000; round++)
        clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, (size_t)64 * MIB, 0));
    fill();
}

void long_source(bool is_edited)
{
    char whole[SIZE];
    snprintf(whole, sizeof whole, "%s// %s\n", source, is_edited ? "the edit" : "as it was");
    clReleaseProgram(clCreateProgramWithSource(context, 1, &(const char *){whole}, NULL, NULL));
}
