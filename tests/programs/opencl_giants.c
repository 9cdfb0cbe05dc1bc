/* Names, nesting and sizes at and past the limits. */
#include "opencl_marks.h"

static char *repeated(const char *start, const char *piece, size_t times, const char *end)
{
    char *text = malloc(strlen(start) + times * strlen(piece) + strlen(end) + 1);
    char *at = stpcpy(text, start);
    for (size_t i = 0; i < times; i++)
        at = stpcpy(at, piece);
    stpcpy(at, end);
    return text;
}

/* It is launched, also with an argument missing, and leaked, so that each view must name it. */
static void use_kernel(const struct setup *setup, const char *name)
{
    char *source = repeated("kernel void ", name, 1, "(int a) {}");
    cl_kernel kernel = setup_kernel(setup, source, name);
    size_t one = 1;
    clEnqueueNDRangeKernel(setup->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
    clSetKernelArg(kernel, 0, sizeof(int), &one);
    EXPECT(clEnqueueNDRangeKernel(setup->queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL) == 0);
    clFinish(setup->queue);
}

static void long_names(const struct setup *setup)
{
    use_kernel(setup, repeated("", "k", count, ""));
    /* To a demangler: many arguments, deep nesting, and a text that doubles with each argument. */
    use_kernel(setup, repeated("_Z1fI", "3abc", count / 4 - 2, "Evv"));
    use_kernel(setup, repeated("_Z1f", "P", count - 5, "i"));
    char doubling[1024] = "_Z1f1aIiiE";
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *digit; digit++)
        sprintf(strchr(doubling, '\0'), "S_IS%c_S%c_E", *digit, *digit);
    use_kernel(setup, doubling);
}

static void past_the_limits(const struct setup *setup)
{
    enum { STRINGS = 100000 };
    static const char *pieces[STRINGS];
    static cl_event events[STRINGS];
    static cl_context_properties properties[STRINGS];
    cl_event event = clCreateUserEvent(setup->context, NULL);
    clSetUserEventStatus(event, CL_COMPLETE);
    for (size_t i = 0; i < STRINGS; i++) {
        pieces[i] = " ";
        events[i] = event;
        properties[i] = i + 2 < STRINGS;
    }
    clCreateKernel(NULL, repeated("", "k", 17 << 20, ""), NULL);
    clReleaseProgram(clCreateProgramWithSource(setup->context, STRINGS, pieces, NULL, NULL));
    clWaitForEvents(STRINGS, events);
    clCreateContext(properties, 1, &setup->device, NULL, NULL, NULL);
    clReleaseEvent(event);
}

static void nests(const struct setup *setup);

static void CL_CALLBACK nest_further(cl_mem buffer, void *setup)
{
    (void)buffer;
    if (--count)
        nests(setup);
}

static void nests(const struct setup *setup)
{
    cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    clSetMemObjectDestructorCallback(buffer, nest_further, (void *)setup);
    clReleaseMemObject(buffer);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"long_names", long_names}, {"past_the_limits", past_the_limits}, {"nests", nests}, {0}};
    return marks_run(scenarios, argc, argv);
}
