#include "recorder/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/clock.h"
#include "recorder/earlier.h"
#include "recorder/table.h"
#include "recorder/window.h"

/* After a failure, a thread asks for a chunk again ever more rarely, down to once in so many
 * records. */
enum { RETRY_PERIOD = 4096 };

/* Linux 5.14 has it, and an older one refuses it. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static struct recorded_thread no_thread, starting_thread = {.cursor = CURSOR_BUSY};
THREAD_LOCAL struct recorded_thread *this_thread = &no_thread;
static pthread_key_t exit_key;
static bool has_exit_key;

/* A thread that makes a few calls costs a page; a busy one soon has whole segments, on which a
 * call costs half as much. */
static size_t next_chunk_size(const struct recorded_thread *thread, size_t needed)
{
    size_t size = getpagesize();
    for (uint32_t step = 0; size < SEGMENT_SIZE && (step < thread->chunks || size < needed); step++)
        size *= 4;
    return size < SEGMENT_SIZE ? size : SEGMENT_SIZE;
}

static void fill_header(struct chunk_header *chunk, struct recorded_thread *thread, size_t size)
{
    if (!thread->number)
        thread->number = ++process->threads;
    chunk->size = size;
    chunk->flags = thread->losses ? CHUNK_AFTER_GAP : 0;
    chunk->thread = thread->number;
    chunk->tid = (int32_t)syscall(SYS_gettid);
    chunk->sequence = thread->chunks++;
    chunk->first_call = thread->entries;
    chunk->depth = thread->entries > thread->exits ? thread->entries - thread->exits : 0;
    chunk->begin = clock_pair_now(settings.clock_source);
    prctl(PR_GET_NAME, chunk->thread_name);
    /* Release, paired with the reads in the reader's map_checked. */
    __atomic_store_n(&chunk->magic, CHUNK_MAGIC, __ATOMIC_RELEASE);
}

/* With the process's lock, so that a process's chunks lie in the order in which they began. */
static struct chunk_header *append_chunk(struct recorded_thread *thread, size_t size)
{
    bool fits = process->segment && process->segment_used + size <= SEGMENT_SIZE;
    uint32_t segment = fits ? process->segment : process->segment + 1;
    size_t offset = fits ? process->segment_used : 0;
    /* One chunk ahead of the first that is a whole segment. */
    thread->has_spare =
        size >= SEGMENT_SIZE / 4 && process_want_spare(size == SEGMENT_SIZE ? segment : 0);
    struct chunk_header *chunk = storage_map_new(process_path(SEGMENT_NAME, segment), offset, size);
    /* A reader that has seen the next segment's file takes this one to be finished. */
    if (!chunk && !fits)
        process->segment_used = SEGMENT_SIZE;
    if (!chunk)
        return NULL;
    if (size == SEGMENT_SIZE)
        madvise(chunk, size, MADV_HUGEPAGE);
    process->segment = segment;
    process->segment_used = offset + size;
    /* The first store may map 2 MiB, so the last chunk's pages go first. The file keeps them. */
    if (thread->chunk && thread->chunk->size == SEGMENT_SIZE)
        madvise(thread->chunk, SEGMENT_SIZE, MADV_DONTNEED);
    fill_header(chunk, thread, size);
    if (thread->chunk) {
        thread->chunk->next_segment = segment;
        thread->chunk->next_offset = offset;
    }
    return chunk;
}

/* NULL if the disk or a limit does not allow one. */
static struct chunk_header *new_chunk(struct recorded_thread *thread, size_t room)
{
    size_t size = next_chunk_size(thread, sizeof(struct chunk_header) + room);
    struct guard guard;
    struct chunk_header *chunk =
        process_lock(&guard) && table_declare_schemas() ? append_chunk(thread, size) : NULL;
    if (!chunk)
        process_note_fault(errno);
    process_unlock(&guard);
    return chunk;
}

static void leave_chunk(struct recorded_thread *thread, const uint8_t *end)
{
    struct chunk_header *chunk = thread->chunk;
    if (!chunk)
        return;
    chunk->end_ticks = clock_ticks(settings.clock_source);
    /* Release, paired with the acquire in the reader's chunk_is_finished. */
    __atomic_store_n(&chunk->used, end - (uint8_t *)chunk, __ATOMIC_RELEASE);
    memset(thread->folds, 0, sizeof thread->folds);
    munmap(chunk, chunk->size);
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
    /* Its pages are there, and one call maps them for less than a fault on each. */
    int saved = errno;
    if (thread->has_spare)
        madvise(chunk, chunk->size, MADV_POPULATE_WRITE);
    errno = saved;
    if (settings.launch->drops_start)
        earlier_tell_again();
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
    munmap(thread, sizeof *thread);
}

__attribute__((constructor)) static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
}

static bool start_thread(void)
{
    int saved = errno;
    this_thread = &starting_thread;
    struct recorded_thread *thread = storage_pages_until_fork(sizeof *thread);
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
    struct chunk_header *chunk = is_due ? new_chunk(thread, size) : NULL;
    leave_chunk(thread, end);
    if (!chunk)
        thread->losses++;
    thread->cursor = chunk ? enter_chunk(thread, chunk) : NULL;
    return chunk != NULL;
}

uint8_t *thread_move_record(const uint8_t *start, size_t size, size_t more)
{
    struct recorded_thread *thread = this_thread;
    struct chunk_header *chunk = new_chunk(thread, size + more);
    if (!chunk)
        return NULL;
    memcpy(chunk + 1, start, size);
    leave_chunk(thread, start);
    return enter_chunk(thread, chunk);
}
