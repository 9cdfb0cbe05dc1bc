/* Marks from several threads and a child, to be killed at any instant. Each keeps its own count in
 * the file `progress`, which kills.py has made. One more thread stays inside a call. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "opencl_marks.h"

enum { MAIN, THREAD, CHILD, STUCK, ROLES };

static volatile struct progress {
    uint64_t tid, begun, finished;
} * progress;

static sem_t is_inside, may_leave;

static void mark_as(const struct setup *setup, int role, size_t marks_wanted)
{
    progress[role].tid = syscall(SYS_gettid);
    for (size_t i = 0; i < marks_wanted; i++) {
        progress[role].begun = i + 1;
        mark(setup, i);
        /* A failure takes a stack, and its large record soon fills a segment. */
        if (i % 16 == 0)
            clSetKernelArg(NULL, 0, 4096, (const void *)progress);
        progress[role].finished = i + 1;
    }
}

static void *mark_as_thread(void *setup)
{
    mark_as(setup, THREAD, count / 4);
    return NULL;
}

static void CL_CALLBACK stay_inside(cl_mem buffer, void *unused)
{
    (void)buffer, (void)unused;
    progress[STUCK].begun = 1;
    sem_post(&is_inside);
    sem_wait(&may_leave);
    progress[STUCK].finished = 1;
}

static void *release_slowly(void *buffer)
{
    progress[STUCK].tid = syscall(SYS_gettid);
    clSetMemObjectDestructorCallback(buffer, stay_inside, NULL);
    clReleaseMemObject(buffer);
    return NULL;
}

static void works(const struct setup *setup)
{
    pthread_t stuck, thread;
    pthread_create(&stuck, NULL, release_slowly,
                   clCreateBuffer(setup->context, CL_MEM_READ_WRITE, 64, NULL, NULL));
    sem_wait(&is_inside);
    pthread_create(&thread, NULL, mark_as_thread, (void *)setup);
    pid_t child = fork();
    mark_as(setup, child ? MAIN : CHILD, child ? count : count / 4);
    if (!child)
        _exit(0);
    expect_success_of(child);
    sem_post(&may_leave);
    pthread_join(thread, NULL);
    pthread_join(stuck, NULL);
}

int main(int argc, char **argv)
{
    progress = mmap(NULL, ROLES * sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED,
                    open("progress", O_RDWR), 0);
    EXPECT(progress != MAP_FAILED);
    sem_init(&is_inside, 0, 0);
    sem_init(&may_leave, 0, 0);
    return marks_run((struct scenario[]){{"works", works}, {0}}, argc, argv);
}
