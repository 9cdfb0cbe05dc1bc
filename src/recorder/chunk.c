#include "recorder/chunk.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/clock.h"
#include "recorder/earlier.h"
#include "recorder/table.h"

/* Linux 5.14 has it, and an older one refuses it. */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static int32_t own_tid(void)
{
    return (int32_t)syscall(SYS_gettid);
}

/* A thread that makes a few calls costs a page; a busy one soon has whole segments, on which a
 * call costs half as much. */
static size_t next_size(const struct recorded_thread *thread, size_t needed)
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
    chunk->tid = own_tid();
    chunk->sequence = thread->chunks++;
    chunk->first_call = thread->entries;
    chunk->depth = thread->entries > thread->exits ? thread->entries - thread->exits : 0;
    chunk->begin = clock_pair_now(settings.clock_source);
    prctl(PR_GET_NAME, chunk->thread_name);
    /* Release, paired with the reads in the reader's map_checked. */
    __atomic_store_n(&chunk->magic, CHUNK_MAGIC, __ATOMIC_RELEASE);
}

/* With the process's lock, so that a process's chunks lie in the order in which they began. */
static void begin(struct recorded_thread *thread, struct chunk_header *chunk, uint32_t segment,
                  size_t offset, size_t size)
{
    process->segment = segment;
    process->segment_used = offset + size;
    fill_header(chunk, thread, size);
    if (thread->chunk) {
        thread->chunk->next_segment = segment;
        thread->chunk->next_offset = offset;
    }
}

/* With the lock. */
static struct chunk_header *append_part(struct recorded_thread *thread, size_t size)
{
    bool fits = process->segment && process->segment_used + size <= SEGMENT_SIZE;
    uint32_t segment = fits ? process->segment : process->segment + 1;
    size_t offset = fits ? process->segment_used : 0;
    /* The thread's next chunk is a whole segment. */
    if (size >= SEGMENT_SIZE / 4)
        process_want_spares();
    struct chunk_header *chunk = storage_map_new(process_path(SEGMENT_NAME, segment), offset, size);
    if (chunk)
        begin(thread, chunk, segment, offset, size);
    /* A reader that has seen the next segment's file takes this one to be finished. */
    else if (!fits)
        process->segment_used = SEGMENT_SIZE;
    return chunk;
}

static void bring_in_first_page(struct chunk_header *chunk, struct chunk_header *last)
{
    madvise(chunk, SEGMENT_SIZE, MADV_HUGEPAGE);
    /* The first store may map 2 MiB, so the last chunk's pages go first. The file keeps them. */
    if (last && last->size == SEGMENT_SIZE)
        madvise(last, SEGMENT_SIZE, MADV_DONTNEED);
    /* Any store would do: it takes the fault now, without the lock. */
    chunk->size = SEGMENT_SIZE;
}

/* With the lock, but other threads must not wait while the kernel reserves, clears and maps so many
 * pages. So the file is a draft until then, and gets its number afterwards. */
static struct chunk_header *append_whole(struct recorded_thread *thread)
{
    int32_t tid = own_tid();
    const char *draft = process_path(DRAFT_SEGMENT_NAME, tid);
    thread->has_spare = process_take_spare(draft);
    process_want_spares();
    int file = storage_open(draft, 0, SEGMENT_SIZE);

    pthread_mutex_unlock(&process->lock);
    struct chunk_header *chunk = file < 0 ? NULL : storage_map_opened(file, SEGMENT_SIZE);
    if (chunk)
        bring_in_first_page(chunk, thread->chunk);
    pthread_mutex_lock(&process->lock);

    if (chunk && process_name_segment(tid, process->segment + 1)) {
        begin(thread, chunk, process->segment + 1, 0, SEGMENT_SIZE);
        return chunk;
    }
    int cause = errno;
    if (chunk)
        munmap(chunk, SEGMENT_SIZE);
    unlink(process_path(DRAFT_SEGMENT_NAME, tid));
    errno = cause;
    return NULL;
}

struct chunk_header *chunk_take(struct recorded_thread *thread, size_t room)
{
    size_t size = next_size(thread, sizeof(struct chunk_header) + room);
    struct chunk_header *chunk = NULL;
    struct guard guard;
    if (process_lock(&guard) && table_declare_schemas())
        chunk = size == SEGMENT_SIZE ? append_whole(thread) : append_part(thread, size);
    if (!chunk)
        process_note_fault(errno);
    process_unlock(&guard);
    return chunk;
}

void chunk_populate(struct chunk_header *chunk)
{
    int saved = errno;
    madvise(chunk, chunk->size, MADV_POPULATE_WRITE);
    errno = saved;
}

void chunk_close(struct chunk_header *chunk, const uint8_t *end)
{
    chunk->end_ticks = clock_ticks(settings.clock_source);
    /* If this chunk is dropped, a reader starts here, and other threads are making calls now. */
    if (settings.launch->drops_start)
        earlier_tell_again();
    /* Release, paired with the acquire in the reader's chunk_is_finished. */
    __atomic_store_n(&chunk->used, end - (uint8_t *)chunk, __ATOMIC_RELEASE);
    munmap(chunk, chunk->size);
}
