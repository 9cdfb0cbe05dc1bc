/* One rank of a job, for tests/test_clusters.py. Rank R launches 10 * (R + 1) kernels and copies
 * R + 1 KiB. Odd ranks leak a buffer, and rank 2 reads past the end of one. */
#include "opencl_setup.h"

#include <sys/resource.h>
#include <unistd.h>

enum { KIB = 1024, SIZE = 64 * KIB };

static int rank(void)
{
    const char *text = getenv("OMPI_COMM_WORLD_RANK");
    text = text ? text : getenv("SLURM_PROCID");
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static void work(const struct setup *setup)
{
    static const char source[] = "kernel void advance(global int *data) { ++*data; }";
    static char host[2 * SIZE];
    size_t bytes = (size_t)(rank() + 1) * KIB;
    cl_mem buffer = clCreateBuffer(setup->context, 0, SIZE, NULL, NULL); // line: buffer
    clEnqueueWriteBuffer(setup->queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL);
    setup_launch(setup, setup_kernel(setup, source, "advance"), buffer, 10 * (rank() + 1));
    if (rank() == 2)
        clEnqueueReadBuffer(setup->queue, buffer, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL);
    if (rank() % 2 == 0)
        clReleaseMemObject(buffer);
}

static void read_back(const struct setup *setup, int times)
{
    static char host[SIZE];
    cl_mem buffer = clCreateBuffer(setup->context, 0, SIZE, NULL, NULL);
    while (times--)
        clEnqueueReadBuffer(setup->queue, buffer, CL_TRUE, 0, SIZE, host, 0, NULL, NULL);
    clReleaseMemObject(buffer);
}

static void copy_seldom(const struct setup *setup)
{
    read_back(setup, 8);
}

static void copy_often(const struct setup *setup)
{
    read_back(setup, 16);
}

static void await_file(const char *name)
{
    while (access(name, F_OK) != 0)
        usleep(1000);
}

/* It tells of that by the file "ready.R". */
static void hang(const struct setup *setup)
{
    char name[32];
    work(setup);
    snprintf(name, sizeof name, "ready.%d", rank());
    fclose(fopen(name, "w"));
    await_file("go");
}

static void crash_on_rank_1(const struct setup *setup)
{
    if (rank() != 1) {
        hang(setup);
        return;
    }
    work(setup);
    await_file("ready.0");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    abort();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"work", work},          {"hang", hang},        {"crash", crash_on_rank_1},
        {"seldom", copy_seldom}, {"often", copy_often}, {NULL, NULL}};
    return setup_run(scenarios, argc > 1 ? argv[1] : NULL);
}
