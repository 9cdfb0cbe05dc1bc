/* Numbered marks, by which a test knows that a recording has each call of a thread. */
#ifndef TESTS_OPENCL_MARKS_H
#define TESTS_OPENCL_MARKS_H

#include <sys/wait.h>

#include "opencl_setup.h"

/* The second argument of the program. */
static size_t count;

/* A query that touches none of the runtime's threads or locks. Its room is the mark's number. */
static inline void mark(const struct setup *setup, size_t number)
{
    size_t size;
    /* NVIDIA's runtime refuses a room that is too small, though it is given no place to write to.
     */
    clGetPlatformInfo(setup->platform, CL_PLATFORM_NAME, number, NULL, &size);
}

static inline void marks(const struct setup *setup)
{
    for (size_t i = 0; i < count; i++)
        mark(setup, i);
}

static inline void *marks_in_thread(void *setup)
{
    marks(setup);
    return NULL;
}

static inline void expect_success_of(pid_t child)
{
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static inline int marks_run(const struct scenario *scenarios, int argc, char **argv)
{
    count = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    return setup_run(scenarios, argv[1]);
}

#endif
