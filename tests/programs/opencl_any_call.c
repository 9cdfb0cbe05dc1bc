/* Makes each call that its input describes, and prints its status. A line has a function's name,
 * whether its result is the status, and a word for each argument: a number, or a name of `values`.
 * The runtime may crash on a call, so a child makes them, up to the first that is not refused. */
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "opencl_setup.h"

enum { ARGUMENT_LIMIT = 16, LINE_SIZE = 512, LINE_LIMIT = 16384, ABSENT = 1 };

static char lines[LINE_LIMIT][LINE_SIZE];

/* Both ABIs pass each integer or pointer in a word of its own, and let a caller pass more. */
typedef uint64_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word, word, word);

struct value {
    const char *name;
    const void *value;
};

static struct {
    size_t next_line;
    cl_int status;
} * shared;

static word value_of(const struct value *values, const char *name)
{
    while (values->name && strcmp(values->name, name) != 0)
        values++;
    return values->name ? (word)values->value : strtoull(name, NULL, 0);
}

static any_function *find(const struct setup *setup, const char *name)
{
    void *exported = dlsym(RTLD_DEFAULT, name);
    return exported ? exported : clGetExtensionFunctionAddressForPlatform(setup->platform, name);
}

static cl_int call(const struct setup *setup, const struct value *values, char *line)
{
    any_function *function = find(setup, strsep(&line, " "));
    int is_status = *strsep(&line, " ") == '1';
    word a[ARGUMENT_LIMIT] = {0};
    for (int i = 0; line; i++)
        a[i] = value_of(values, strsep(&line, " "));
    if (!function)
        return ABSENT;
    shared->status = 0;
    word result = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                           a[12], a[13], a[14], a[15]);
    return is_status ? (cl_int)result : shared->status;
}

static _Noreturn void call_while_refused(const struct setup *setup, const struct value *values,
                                         size_t count)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    for (cl_int status = ABSENT; status && shared->next_line < count;) {
        /* The child has none of the runtime's threads, for which a call may wait. */
        alarm(10);
        status = call(setup, values, lines[shared->next_line++]);
        dprintf(STDOUT_FILENO, "%d\n", status);
    }
    _exit(0);
}

/* The end of a readable page that is full of this byte. */
static char *edge_after(int byte)
{
    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, byte, page);
    mprotect(pages + page, page, PROT_NONE);
    return pages + page;
}

int main(void)
{
    struct setup setup = setup_open();
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    cl_kernel kernel = setup_kernel(&setup, "kernel void k(int a) {}", "k");
    cl_program program;
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    cl_event event = clCreateUserEvent(setup.context, NULL);
    clSetUserEventStatus(event, CL_COMPLETE);
    const struct value values[] = {
        {"cl_platform_id", setup.platform},
        {"cl_device_id", setup.device},
        {"cl_context", setup.context},
        {"cl_command_queue", setup.queue},
        {"cl_mem", clCreateBuffer(setup.context, CL_MEM_READ_WRITE, 64, NULL, NULL)},
        {"cl_kernel", kernel},
        {"cl_program", program},
        {"cl_event", event},
        {"status", &shared->status},
        {"unreadable", edge_after(0)},
        {"few_zeros", edge_after(0) - 8},
        {"few_letters", edge_after('x') - 13},
        {"many_ones", edge_after(0xff) - 256},
        {0},
    };
    size_t count = 0;
    for (; count < LINE_LIMIT && fgets(lines[count], LINE_SIZE, stdin); count++)
        lines[count][strcspn(lines[count], "\n")] = '\0';
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    for (int ending; shared->next_line < count;) {
        if (!fork())
            call_while_refused(&setup, values, count);
        if (wait(&ending) > 0 && ending)
            dprintf(STDOUT_FILENO, "dies\n");
    }
    _exit(0);
}
