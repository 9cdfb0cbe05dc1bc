#include "recorder/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "recorder/chunk.h"
#include "recorder/process.h"
#include "recorder/window.h"

/* After a failure, a thread asks for a chunk again ever more rarely, down to once in so many
 * records. */
enum { RETRY_PERIOD = 4096 };

enum { OWN_SIZE = sizeof(struct recorded_thread) + sizeof(struct trails) };

static struct recorded_thread no_thread, starting_thread = {.cursor = CURSOR_BUSY};
THREAD_LOCAL struct recorded_thread *this_thread = &no_thread;
static pthread_key_t exit_key;
static bool has_exit_key;

static void leave_chunk(struct recorded_thread *thread, const uint8_t *end)
{
    if (!thread->chunk)
        return;
    memset(thread->folds, 0, sizeof thread->folds);
    chunk_close(thread->chunk, end);
    thread->chunk = NULL;
    thread->limit = NULL;
}

void thread_set_base(struct recorded_thread *thread, uint64_t ticks)
{
    thread->base_ticks = ticks;
    bool is_fast = settings.clock_source == CLOCK_SOURCE_COUNTER && !settings.lockstep;
    thread->counter_base = is_fast ? ticks : UINT64_MAX / 2;
}

static uint8_t *enter_chunk(struct recorded_thread *thread, struct chunk_header *chunk)
{
    if (thread->has_spare)
        chunk_populate(chunk);
    window_check_duration();
    thread->chunk = chunk;
    thread->limit = (uint8_t *)chunk + chunk->size;
    thread_set_base(thread, chunk->begin.ticks);
    thread->losses = 0;
    return (uint8_t *)(chunk + 1);
}

/* A call from a later destructor of this thread starts it anew, under another number. */
static void end_thread(void *unused)
{
    (void)unused;
    struct recorded_thread *thread = this_thread;
    if (thread->cursor == CURSOR_BUSY)
        return;
    this_thread = &no_thread;
    leave_chunk(thread, thread->cursor);
    munmap(thread, OWN_SIZE);
}

__attribute__((constructor)) static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

static bool start_thread(void)
{
    int saved = errno;
    this_thread = &starting_thread;
    struct recorded_thread *thread = storage_pages_until_fork(OWN_SIZE);
    if (!thread)
        process_note_fault(errno);
    else if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    this_thread = thread ? thread : &no_thread;
    errno = saved;
    return thread != NULL;
}

struct recorded_thread *thread_own(void)
{
    if (this_thread == &starting_thread || (this_thread == &no_thread && !start_thread()))
        return NULL;
    return this_thread;
}

void *thread_scratch(void)
{
    return thread_own() ? this_thread->scratch : NULL;
}

void thread_defer(void (*write)(void))
{
    this_thread->deferred = write;
    this_thread->limit = NULL;
}

bool thread_undefer(void)
{
    struct recorded_thread *thread = this_thread;
    if (!thread->deferred)
        return false;
    thread->limit = (uint8_t *)thread->chunk + thread->chunk->size;
    thread->deferred = NULL;
    return true;
}

bool thread_make_room(size_t size)
{
    struct recorded_thread *thread = thread_own();
    if (!thread || thread->cursor == CURSOR_BUSY)
        return false;
    void (*deferred)(void) = thread->deferred;
    if (thread_undefer()) {
        deferred();
        if ((uintptr_t)thread->cursor + size <= (uintptr_t)thread->limit)
            return true;
    }
    uint8_t *end = __atomic_exchange_n(&thread->cursor, CURSOR_BUSY, __ATOMIC_RELAXED);
    bool is_due =
        thread->losses % RETRY_PERIOD == 0 || (thread->losses & (thread->losses - 1)) == 0;
    struct chunk_header *chunk = is_due ? chunk_take(thread, size) : NULL;
    leave_chunk(thread, end);
    if (!chunk)
        thread->losses++;
    thread->cursor = chunk ? enter_chunk(thread, chunk) : NULL;
    return chunk != NULL;
}

uint8_t *thread_move_record(const uint8_t *start, size_t size, size_t more)
{
    struct recorded_thread *thread = this_thread;
    struct chunk_header *chunk = chunk_take(thread, size + more);
    if (!chunk)
        return NULL;
    memcpy(chunk + 1, start, size);
    leave_chunk(thread, start);
    return enter_chunk(thread, chunk);
}
