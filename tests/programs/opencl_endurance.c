/* Does what could make a recorder grow: briefly, then in two equal rounds. After each it prints the
 * process's private memory, the number of its mappings, and its resident peak. Sizes are in KiB. */
#include <pthread.h>
#include <unistd.h>

#include "opencl_marks.h"

static size_t serial;

static size_t status_field(const char *name)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && strncmp(line, name, strlen(name)) != 0)
        continue;
    fclose(status);
    return strtoul(line + strlen(name), NULL, 10);
}

static size_t mappings(void)
{
    size_t lines = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; (c = getc(maps)) != EOF;)
        lines += c == '\n';
    fclose(maps);
    return lines;
}

/* The bits of `path` choose between two calls at each level, so each has a stack of its own. */
static void fail_along(size_t path)
{
    if (path == 1)
        clRetainMemObject(NULL);
    else if (path % 2)
        fail_along((path - 1) / 2);
    else
        fail_along(path / 2);
}

static void new_stacks(const struct setup *setup)
{
    (void)setup;
    for (size_t i = 0; i < count; i++)
        fail_along(++serial);
}

static void new_strings(const struct setup *setup)
{
    (void)setup;
    char name[300];
    for (size_t i = 0; i < count; i++) {
        snprintf(name, sizeof name, "%0290zu", serial++);
        clCreateKernel(NULL, name, NULL);
    }
}

static void new_objects(const struct setup *setup)
{
    for (size_t i = 0; i < count; i++) {
        cl_command_queue queue =
            clCreateCommandQueueWithProperties(setup->context, setup->device, NULL, NULL);
        cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64 + i % 999, NULL, NULL);
        cl_event event;
        clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, 0, NULL, i % 2 ? &event : NULL);
        clFinish(queue);
        if (i % 2)
            clReleaseEvent(event);
        clSVMFree(setup->context, clSVMAlloc(setup->context, CL_MEM_READ_WRITE, 64, 0));
        clReleaseMemObject(buffer);
        clReleaseCommandQueue(queue);
    }
}

static void *mark_once(void *setup)
{
    mark(setup, 0);
    return NULL;
}

static void new_threads(const struct setup *setup)
{
    for (size_t i = 0; i < count; i++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, NULL, mark_once, (void *)setup) == 0);
        pthread_join(thread, NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"marks", marks},
        {"new_stacks", new_stacks},
        {"new_strings", new_strings},
        {"new_objects", new_objects},
        {"new_threads", new_threads},
        {0},
    };
    for (int round = 0; round < 3; round++) {
        marks_run(scenarios, argc, round ? argv : (char *[]){argv[0], argv[1], "2"});
        printf("%zu %zu %zu\n", status_field("RssAnon:"), mappings(), status_field("VmHWM:"));
    }
    return 0;
}
