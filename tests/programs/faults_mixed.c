/* Findings of every severity in one run, and runs that end badly, for the tests of `check`'s
 * options. Scenarios are chosen as scenario.h says. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "faults.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void leak(void)
{
    clCreateBuffer(context, 0, SIZE, NULL, NULL); // line: leak
}

static void leak_elsewhere(void)
{
    clCreateBuffer(context, 0, SIZE, NULL, NULL); // line: other leak
}

static void use_released_buffer(char *into)
{
    cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, host, NULL); // line: made
    DRIVER(memory)->clRetainMemObject(memory);
    clReleaseMemObject(memory); // line: freed
    for (int round = 0; round < 3; round++)
        clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, SIZE, into, NO_EVENTS); // line: use
}

void advice(void)
{
    clReleaseCommandQueue(clCreateCommandQueue(context, device, 0, NULL));
}

void warning(void)
{
    advice();
    clCreateBuffer(context, 0, 0, NULL, &(cl_int){0}); // line: failure
}

void errors(bool one_more)
{
    warning();
    leak();
    use_released_buffer(other_host);
    if (one_more)
        leak_elsewhere();
}

void failing_program(void)
{
    leak();
    tear_down();
    exit(7);
}

/* The faulty call writes to the file `target`, which thus tells whether it ran. */
void fault_with_a_trace(bool faulty)
{
    int file = open("target", O_RDWR | O_CREAT, 0600);
    REQUIRE(file >= 0 && ftruncate(file, SIZE) == 0);
    char *target = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(target != MAP_FAILED);
    memset(host, 'x', SIZE);
    warning();
    printf("%d\n", getpid());
    fflush(stdout);
    if (faulty)
        use_released_buffer(target);
    puts("went on");
}

/* A block this large goes back to the system, so the driver faults as it copies. */
void crash_in_a_call(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    void *block = clSVMAlloc(context, CL_MEM_READ_WRITE, 64 << 20, 0);
    clSVMFree(context, block);
    clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, block, NULL); // line: crash
}

void killed(bool faulty)
{
    leak();
    if (faulty)
        use_released_buffer(other_host);
    raise(SIGKILL);
}

static int outlive(void *pid)
{
    closefrom(0);
    while (getppid() == (pid_t)(intptr_t)pid)
        usleep(1000);
    while (access("hold", F_OK) == 0)
        usleep(1000);
    return usleep(200 * 1000);
}

/* As a monitor does that is reading /proc/PID/smaps just when the process ends: for a moment, and
 * for as long as there is a file `hold`. */
void memory_held_past_the_end(void)
{
    _Alignas(16) static char stack[64 << 10];
    leak();
    REQUIRE(clone(outlive, stack + sizeof stack, CLONE_VM, (void *)(intptr_t)getpid()) > 0);
    printf("%d\n", getpid());
}

/* No file may grow, so the recorder soon loses calls, the release among them. */
void calls_lost(void)
{
    cl_mem memory = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) == 0);
    for (int round = 0; round < 500000; round++) {
        clRetainMemObject(memory);
        clReleaseMemObject(memory);
    }
    clReleaseMemObject(memory);
}

/* The costly advice comes between two cheap ones, in time and by name. */
void advice_of_several_costs(void)
{
    enum { LARGE = 32 << 20 };
    char *pageable = calloc(1, LARGE);
    cl_mem large = keep(clCreateBuffer(context, 0, LARGE, NULL, NULL));
    advice();
    clEnqueueReadBuffer(queue, large, CL_TRUE, 0, LARGE, pageable, NO_EVENTS);
    for (size_t at = 0; at < 1024; at += 64)
        clEnqueueWriteBuffer(queue, buffer, CL_FALSE, at, 64, host + at, NO_EVENTS);
    free(pageable);
}
