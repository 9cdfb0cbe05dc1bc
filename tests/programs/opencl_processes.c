/* What programs do to their process that a recorder must live with. Each scenario leaves numbered
 * marks in the trace. The second argument is how many. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "opencl_setup.h"

static size_t count;

/* A query that touches none of the runtime's threads or locks. Its room is the mark's number. */
static void mark(const struct setup *setup, size_t number)
{
    size_t size;
    /* NVIDIA's runtime refuses a room that is too small, though it is given no place to write to.
     */
    clGetPlatformInfo(setup->platform, CL_PLATFORM_NAME, number, NULL, &size);
}

static void marks(const struct setup *setup)
{
    for (size_t i = 0; i < count; i++)
        mark(setup, i);
}

static void killed(const struct setup *setup)
{
    marks(setup);
    raise(SIGKILL);
}

/* Marks until it is killed, and keeps the number of finished marks in the file `progress`. */
static void endless(const struct setup *setup)
{
    int file = open("progress", O_RDWR | O_CREAT, 0600);
    EXPECT(ftruncate(file, sizeof(size_t)) == 0);
    volatile size_t *done = mmap(NULL, sizeof *done, PROT_WRITE, MAP_SHARED, file, 0);
    for (size_t i = 0;; *done = ++i) {
        mark(setup, i);
        if (i == count)
            EXPECT(write(STDOUT_FILENO, "ready\n", 6) == 6);
        if (i > count)
            usleep(1);
    }
}

static void crash(const struct setup *setup)
{
    marks(setup);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGSEGV, SIG_DFL);
    clGetDeviceInfo(setup->device, CL_DEVICE_TYPE, sizeof(cl_device_type), (void *)8, NULL);
}

static void quick_end(const struct setup *setup)
{
    marks(setup);
    _exit(0);
}

static void forks(const struct setup *setup)
{
    mark(setup, 1000000);
    pid_t child = fork();
    marks(setup);
    if (!child)
        _exit(0);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    printf("%d %d\n", getpid(), child);
}

static void execs(const struct setup *setup)
{
    marks(setup);
    execl("/proc/self/exe", "again", "marks", "3", NULL);
}

static void *marks_in_thread(void *setup)
{
    marks(setup);
    return NULL;
}

static void threads(const struct setup *setup)
{
    enum { WAVES = 25, AT_ONCE = 8 };
    pthread_t running[AT_ONCE];
    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < AT_ONCE; i++)
            EXPECT(pthread_create(&running[i], NULL, marks_in_thread, (void *)setup) == 0);
        for (int i = 0; i < AT_ONCE; i++)
            pthread_join(running[i], NULL);
    }
}

/* As a daemon does. A recorder that held a descriptor would then write into the program's file. */
static void daemonises(const struct setup *setup)
{
    for (int file = 3; file < 1024; file++)
        close(file);
    EXPECT(open("own", O_RDWR | O_CREAT, 0600) == 3);
    EXPECT(chdir("/") == 0 && clearenv() == 0);
    marks(setup);
    EXPECT(lseek(3, 0, SEEK_END) == 0 && dup(3) == 4);
}

static void keeps_errno(const struct setup *setup)
{
    for (size_t i = 0; i < count; i++) {
        errno = EDOM;
        mark(setup, i);
        /* A failure takes a stack, and an unreadable pointer a system call that fails. */
        if (i % 1000 == 0)
            clCreateKernel(NULL, (const char *)8, NULL);
        EXPECT(errno == EDOM);
    }
}

static void limits_files(const struct setup *setup)
{
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){256 << 10, 256 << 10}) == 0);
    signal(SIGXFSZ, SIG_DFL);
    keeps_errno(setup);
    puts("survived");
}

static void *finish_on_input(void *event)
{
    getchar();
    clSetUserEventStatus(event, CL_COMPLETE);
    return NULL;
}

/* Stays inside clWaitForEvents until its input ends. */
static void waits(const struct setup *setup)
{
    cl_event event = clCreateUserEvent(setup->context, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, finish_on_input, event);
    clWaitForEvents(1, &event);
    pthread_join(thread, NULL);
    clReleaseEvent(event);
}

static void CL_CALLBACK mark_when_destroyed(cl_mem buffer, void *setup)
{
    (void)buffer;
    marks(setup);
}

static void calls_back(const struct setup *setup)
{
    cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    clSetMemObjectDestructorCallback(buffer, mark_when_destroyed, (void *)setup);
    clReleaseMemObject(buffer);
}

static bool is_over;

/* A failed call takes a stack, and each depth is a new one. */
static void fail_at_depth(size_t depth)
{
    if (depth)
        fail_at_depth(depth - 1);
    EXPECT(depth || clRetainMemObject(NULL) != CL_SUCCESS);
}

static void *fail_once(void *unused)
{
    fail_at_depth(0);
    return unused;
}

static void *fail_at_new_depths(void *unused)
{
    for (size_t depth = 0; !__atomic_load_n(&is_over, __ATOMIC_RELAXED); depth++)
        fail_at_depth(depth % 100);
    return unused;
}

static int fork_and_fail(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    int status;
    if (fork() == 0) {
        alarm(60);
        pthread_t thread; /* to which the inherited lock is not its own */
        pthread_create(&thread, NULL, fail_once, NULL);
        pthread_join(thread, NULL);
        _exit(0);
    }
    EXPECT(wait(&status) > 0 && status == 0);
    return 1;
}

/* The child inherits the dynamic loader's lock held, while another thread is storing stacks. */
static void forks_under_lock(const struct setup *setup)
{
    (void)setup;
    pthread_t thread;
    pthread_create(&thread, NULL, fail_at_new_depths, NULL);
    for (size_t i = 0; i < count; i++)
        dl_iterate_phdr(fork_and_fail, NULL);
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
}

/* The runtime refuses the size, and never reads past the int. */
static void oversized_argument(const struct setup *setup)
{
    cl_kernel kernel = setup_kernel(setup, "kernel void k(int a) {}", "k");
    int argument = 1;
    EXPECT(clSetKernelArg(kernel, 0, 16, &argument) == CL_INVALID_ARG_SIZE);
    clReleaseKernel(kernel);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"marks", marks},
        {"killed", killed},
        {"endless", endless},
        {"crash", crash},
        {"quick_end", quick_end},
        {"forks", forks},
        {"execs", execs},
        {"threads", threads},
        {"daemonises", daemonises},
        {"keeps_errno", keeps_errno},
        {"limits_files", limits_files},
        {"waits", waits},
        {"calls_back", calls_back},
        {"forks_under_lock", forks_under_lock},
        {"oversized_argument", oversized_argument},
        {0},
    };
    count = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    return setup_run(scenarios, argv[1]);
}
