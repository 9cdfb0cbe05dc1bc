/* What programs do to their process that a recorder must live with. Each scenario leaves numbered
 * marks in the trace. The second argument is how many. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "opencl_marks.h"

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

static void aborts(const struct setup *setup)
{
    marks(setup);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    abort();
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
    expect_success_of(child);
    printf("%d %d\n", getpid(), child);
}

static void *fork_and_mark(void *setup)
{
    pid_t child = fork();
    if (!child) {
        alarm(60);
        marks(setup);
        _exit(0);
    }
    expect_success_of(child);
    return NULL;
}

static bool is_over;

/* Each of these takes the recorder's lock, for its first chunk. */
static void *start_threads_until_over(void *setup)
{
    for (pthread_t thread; !__atomic_load_n(&is_over, __ATOMIC_RELAXED); pthread_join(thread, NULL))
        EXPECT(pthread_create(&thread, NULL, marks_in_thread, setup) == 0);
    return NULL;
}

static void forks_among_threads(const struct setup *setup)
{
    enum { CHILDREN = 50, STARTERS = 3 };
    pthread_t starters[STARTERS];
    for (int i = 0; i < STARTERS; i++)
        pthread_create(&starters[i], NULL, start_threads_until_over, (void *)setup);
    for (int i = 0; i < CHILDREN; i++)
        fork_and_mark((void *)setup);
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    for (int i = 0; i < STARTERS; i++)
        pthread_join(starters[i], NULL);
}

static void spawns(const struct setup *setup)
{
    char *program = program_invocation_name;
    pid_t child = vfork(); /* NOLINT: programs use it */
    if (!child) {
        execl(program, "vforked", "marks", "1", NULL);
        _exit(1);
    }
    expect_success_of(child);
    char *arguments[] = {"spawned", "marks", "2", NULL};
    EXPECT(posix_spawn(&child, program, NULL, NULL, arguments, environ) == 0);
    expect_success_of(child);
    marks(setup);
}

/* It goes on when its input ends, long after the launcher has. */
static void leaves_a_daemon(const struct setup *setup)
{
    if (fork())
        return;
    setsid();
    if (fork())
        _exit(0);
    alarm(120);
    mark(setup, 0);
    getchar();
    fork_and_mark((void *)setup);
    for (size_t i = 1; i < count; i++)
        mark(setup, i);
    EXPECT(write(STDOUT_FILENO, "done\n", 5) == 5);
    _exit(0);
}

static void execs(const struct setup *setup)
{
    marks(setup);
    execl("/proc/self/exe", "again", "marks", "3", NULL);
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

/* With the smallest stack that libc allows, and a failure, for which the recorder walks that. */
static void *mark_and_fail(void *setup)
{
    clRetainMemObject(NULL);
    return marks_in_thread(setup);
}

static void short_threads(const struct setup *setup)
{
    enum { THREADS = 5000 };
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        EXPECT(pthread_create(&thread, &small, mark_and_fail, (void *)setup) == 0);
        pthread_join(thread, NULL);
    }
}

static struct setup outlasting;
static pthread_key_t key;
static size_t next_mark;

static void mark_next(void)
{
    mark(&outlasting, next_mark++);
}

__attribute__((destructor)) static void mark_last(void)
{
    if (outlasting.platform)
        mark_next();
}

/* It asks for each further round of destructors that libc has. */
static void mark_as_thread_ends(void *value)
{
    mark_next();
    pthread_setspecific(key, value);
}

static void *end_with_marks(void *value)
{
    mark_next();
    pthread_setspecific(key, value);
    return NULL;
}

static void CL_CALLBACK mark_when_complete(cl_event event, cl_int status, void *done)
{
    (void)event, (void)status;
    mark_next();
    sem_post(done);
}

/* Eight marks: from the runtime's thread, a thread and its four rounds of destructors, an exit
 * handler and the program's destructor. */
static void calls_at_ends(const struct setup *setup)
{
    outlasting = *setup;
    sem_t done;
    sem_init(&done, 0, 0);
    cl_event start = clCreateUserEvent(setup->context, NULL), filled;
    cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64, NULL, NULL);
    clEnqueueFillBuffer(setup->queue, buffer, "", 1, 0, 64, 1, &start, &filled);
    clSetEventCallback(filled, CL_COMPLETE, mark_when_complete, &done);
    clSetUserEventStatus(start, CL_COMPLETE);
    clFlush(setup->queue);
    sem_wait(&done);
    pthread_t thread;
    pthread_key_create(&key, mark_as_thread_ends);
    pthread_create(&thread, NULL, end_with_marks, &key);
    pthread_join(thread, NULL);
    atexit(mark_next);
}

/* Prints what the kernel knows of the process and could be changed by a library. */
static void shows_state(const struct setup *setup)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    umask(0777);
    fork_and_mark((void *)setup);
    marks(setup);
    mark_and_fail((void *)setup);
    char command[256];
    snprintf(command, sizeof command,
             "cd /proc/%d; grep -E '^(Umask|Threads|Sig[PIC]|ShdPnd)' status; cat limits; ls fd; "
             "readlink cwd",
             getpid());
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++)
        printf("%d", sigismember(&blocked, number));
    pid_t child = fork();
    if (!child)
        _exit(execlp("sh", "sh", "-c", command, NULL));
    expect_success_of(child);
}

/* As a daemon does. A recorder that held a descriptor would then write into the program's file. */
static void daemonises(const struct setup *setup)
{
    EXPECT(syscall(SYS_close_range, 3, UINT_MAX, 0) == 0);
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

static void *wait_for_event(void *event)
{
    clWaitForEvents(1, (cl_event *)event); // line: stuck thread
    return NULL;
}

static void hangs(const struct setup *setup)
{
    cl_event never = clCreateUserEvent(setup->context, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_event, &never);
    clEnqueueMarkerWithWaitList(setup->queue, 1, &never, NULL);
    clFinish(setup->queue); // line: stuck main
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
        {"aborts", aborts},
        {"quick_end", quick_end},
        {"forks", forks},
        {"forks_among_threads", forks_among_threads},
        {"spawns", spawns},
        {"leaves_a_daemon", leaves_a_daemon},
        {"execs", execs},
        {"threads", threads},
        {"short_threads", short_threads},
        {"calls_at_ends", calls_at_ends},
        {"shows_state", shows_state},
        {"daemonises", daemonises},
        {"keeps_errno", keeps_errno},
        {"waits", waits},
        {"hangs", hangs},
        {"calls_back", calls_back},
        {"forks_under_lock", forks_under_lock},
        {"oversized_argument", oversized_argument},
        {0},
    };
    return marks_run(scenarios, argc, argv);
}
