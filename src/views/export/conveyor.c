#include "views/export/conveyor.h"

#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/threads.h"
#include "text/text.h"

enum { BATCH_SIZE = 256 << 10 };

/* A batch is items, each after its padded size. */
struct conveyor {
    struct text filling;
    conveyor_worker *work;
    void *context;
    bool may_start, has_thread;
    pthread_t thread;
    sem_t is_full, is_empty;
    struct text handed; /* the thread's from `is_full` to `is_empty`; an empty one ends it */
};

static void work_off(const struct conveyor *conveyor, struct text *batch)
{
    conveyor_worker *work = conveyor->work;
    void *context = conveyor->context;
    for (char *at = batch->data, *end = at + batch->size; at < end; at += *(size_t *)at)
        work(context, at + sizeof(size_t));
    batch->size = 0;
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue; /* after a signal */
}

static void *run(void *pointer)
{
    struct conveyor *conveyor = pointer;
    /* A pipe whose reader has left ends the export, whichever thread writes to it. */
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_UNBLOCK, &broken_pipe, NULL);
    for (await(&conveyor->is_full); conveyor->handed.size; await(&conveyor->is_full)) {
        work_off(conveyor, &conveyor->handed);
        sem_post(&conveyor->is_empty);
    }
    return NULL;
}

static void hand_over(struct conveyor *conveyor)
{
    if (conveyor->may_start)
        conveyor->has_thread = threads_start(&conveyor->thread, run, conveyor);
    conveyor->may_start = false;
    if (!conveyor->has_thread) {
        work_off(conveyor, &conveyor->filling);
        return;
    }
    await(&conveyor->is_empty);
    struct text empty = conveyor->handed;
    conveyor->handed = conveyor->filling;
    conveyor->filling = empty;
    sem_post(&conveyor->is_full);
}

void *conveyor_add(struct conveyor *conveyor, size_t size)
{
    if (conveyor->filling.size >= BATCH_SIZE)
        hand_over(conveyor);
    size = (size + 2 * sizeof size - 1) / sizeof size * sizeof size;
    size_t *item = (size_t *)text_room(&conveyor->filling, size);
    conveyor->filling.size += *item = size;
    return item + 1;
}

void conveyor_drain(struct conveyor *conveyor)
{
    await(&conveyor->is_empty);
    if (conveyor->filling.size)
        work_off(conveyor, &conveyor->filling);
    sem_post(&conveyor->is_empty);
}

struct conveyor *conveyor_new(conveyor_worker *work, void *context)
{
    struct conveyor *conveyor = NEW(struct conveyor);
    conveyor->work = work;
    conveyor->context = context;
    conveyor->may_start = threads_cores() > 1;
    sem_init(&conveyor->is_full, 0, 0);
    sem_init(&conveyor->is_empty, 0, 1);
    return conveyor;
}

void conveyor_free(struct conveyor *conveyor)
{
    if (conveyor->has_thread) {
        await(&conveyor->is_empty);
        sem_post(&conveyor->is_full);
        pthread_join(conveyor->thread, NULL);
    }
    sem_destroy(&conveyor->is_full);
    sem_destroy(&conveyor->is_empty);
    text_free(&conveyor->filling);
    text_free(&conveyor->handed);
    free(conveyor);
}
