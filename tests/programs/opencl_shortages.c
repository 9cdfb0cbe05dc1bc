/* Goes on making calls when the recorder cannot store them, and prints how many it made in all. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "opencl_marks.h"

enum { CALLS_OF_SETUP = 6, THREADS = 3 };

static size_t *made; /* shared with children */

static void add_calls(size_t calls)
{
    __atomic_fetch_add(made, calls, __ATOMIC_RELAXED);
}

static void CL_CALLBACK mark_inside(cl_mem buffer, void *setup)
{
    (void)buffer;
    for (size_t i = 0; i < 100; i++)
        mark(setup, i);
    add_calls(100);
}

/* Records of many sizes, with stacks and nested calls, so that room runs out at any of them. */
static void *work(void *argument)
{
    static const char bytes[3000];
    const struct setup *setup = argument;
    for (size_t i = 0; i < count; i++) {
        errno = EDOM;
        mark(setup, i);
        clSetKernelArg(NULL, 0, i * 7 % sizeof bytes, bytes);
        EXPECT(errno == EDOM);
        add_calls(2);
        if (i % 8)
            continue;
        cl_mem buffer = clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64, NULL, NULL);
        clSetMemObjectDestructorCallback(buffer, mark_inside, argument);
        clReleaseMemObject(buffer);
        add_calls(3);
    }
    return NULL;
}

static void work_everywhere(const struct setup *setup)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, work, (void *)setup) == 0);
    work((void *)setup);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pid_t child = fork();
    if (!child) {
        work((void *)setup);
        _exit(0);
    }
    expect_success_of(child);
}

static void limits_files(const struct setup *setup)
{
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){256 << 10, 256 << 10}) == 0);
    signal(SIGXFSZ, SIG_DFL);
    work_everywhere(setup);
}

/* From here on the kernel answers as it does on a full disk. That needs no right to mount one. */
static void is_refused_space(const struct setup *setup)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fallocate, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pwritev, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSPC),
    };
    work((void *)setup);
    EXPECT(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){sizeof filter / sizeof filter[0], filter}) == 0);
    work_everywhere(setup);
}

/* A child starts with no descriptor to spare, and later has one. */
static void fills_descriptors(const struct setup *setup)
{
    enum { LIMIT = 32 };
    EXPECT(setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT}) == 0);
    while (dup(STDIN_FILENO) >= 0)
        continue;
    pid_t child = fork();
    work((void *)setup);
    close(LIMIT - 1);
    work((void *)setup);
    if (!child)
        _exit(0);
    expect_success_of(child);
    EXPECT(dup(STDIN_FILENO) == LIMIT - 1);
}

static const struct setup *interrupted;

static void mark_in_handler(int number)
{
    mark(interrupted, number);
    add_calls(1);
}

/* A new process, a new chunk and a new queue each take the recorder's lock. */
static void make_queues_under_signals(const struct setup *setup)
{
    interrupted = setup;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = mark_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (size_t i = 0; i < count; i++)
        clReleaseCommandQueue(
            clCreateCommandQueueWithProperties(setup->context, setup->device, NULL, NULL));
    signal(SIGALRM, SIG_IGN);
    add_calls(2 * count);
}

static void is_interrupted(const struct setup *setup)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (!child) {
            make_queues_under_signals(setup);
            _exit(0);
        }
        expect_success_of(child);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"works", work_everywhere},
        {"limits_files", limits_files},
        {"is_refused_space", is_refused_space},
        {"fills_descriptors", fills_descriptors},
        {"is_interrupted", is_interrupted},
        {0},
    };
    made = mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    marks_run(scenarios, argc, argv);
    printf("%zu\n", *made + CALLS_OF_SETUP);
    return 0;
}
