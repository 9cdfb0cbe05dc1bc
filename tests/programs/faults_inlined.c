/* One leak, made in a function that is always inlined. */
#include <CL/cl.h>

static inline __attribute__((always_inline)) cl_mem make_buffer(cl_context context)
{
    return clCreateBuffer(context, 0, 4096, NULL, NULL); // line: inlined
}

__attribute__((noinline)) int prepare(cl_context context)
{
    return make_buffer(context) != NULL; // line: caller
}

int main(void)
{
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
    int made = prepare(context); // line: main
    clReleaseContext(context);
    return !made;
}
