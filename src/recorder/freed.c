#include "recorder/freed.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/hash.h"
#include "recorder/record.h"

/* Threads share these tables without a lock. A torn entry costs a note, or gives one about an
 * address that the reader knows better of. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)
#define EACH_FREE(slot)                             \
    for (uint64_t left_ = LOAD(freed_in_use), slot; \
         left_ && ((slot) = __builtin_ctzll(left_), true); left_ &= left_ - 1)

enum { ALLOCATION_SLOTS = 4096, FREE_SLOTS = 64 };

/* From glibc's malloc: the flags in a chunk's size, and the largest chunk that a thread caches. */
enum { PREVIOUS_IN_USE = 1, IS_MAPPED = 2, FLAGS = 15, SMALLEST_CHUNK = 32, LARGEST_CACHED = 1040 };

/* The words round the start of a block, as malloc lays them out. */
struct head {
    uint64_t previous_size, size, first, second;
};

static struct {
    uint64_t address, size;
} allocations[ALLOCATION_SLOTS];

static struct free_slot {
    uint64_t address, size;
    uint64_t was_readable, size_word, second_word; /* right after the free */
} frees[FREE_SLOTS];

uint64_t freed_in_use;
THREAD_LOCAL uint32_t freed_site;

enum sight { READ, UNMAPPED, NOT_ALLOWED };

/* By the kernel, since another thread's free may unmap the page at any moment. */
static enum sight peek(uint64_t address, void *into, size_t size)
{
    int saved = errno;
    struct iovec here = {into, size}, there = {(void *)address, size};
    ssize_t got = process_vm_readv(getpid(), &here, 1, &there, 1, 0);
    enum sight sight = got == (ssize_t)size          ? READ
                       : got >= 0 || errno == EFAULT ? UNMAPPED
                                                     : NOT_ALLOWED;
    errno = saved;
    return sight;
}

/* A block may start a mapping, and have nothing before it. */
static enum sight read_head(uint64_t address, struct head *head)
{
    size_t before = offsetof(struct head, first);
    if (address % READABLE_PAGE >= before && peek(address - before, head, sizeof *head) == READ)
        return READ;
    *head = (struct head){0};
    peek(address - before, head, before);
    return peek(address, &head->first, 1);
}

void freed_renew_site(void)
{
    if (freed_site)
        record_site(freed_site);
}

void freed_note_allocation(uint64_t address, uint64_t size)
{
    if (record_nesting)
        return;
    size_t index = hash_mix(0, address) % ALLOCATION_SLOTS;
    STORE(allocations[index].address, address);
    STORE(allocations[index].size, size);
    EACH_FREE(slot)
        if (address < LOAD(frees[slot].address) + LOAD(frees[slot].size) &&
            LOAD(frees[slot].address) < address + size)
            __atomic_fetch_and(&freed_in_use, ~(UINT64_C(1) << slot), __ATOMIC_RELAXED);
}

void freed_note_free(uint64_t address)
{
    static unsigned next;
    if (record_nesting || !address)
        return;
    size_t index = hash_mix(0, address) % ALLOCATION_SLOTS;
    struct head head;
    unsigned slot = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED) % FREE_SLOTS;
    STORE(frees[slot].address, address);
    STORE(frees[slot].size,
          LOAD(allocations[index].address) == address ? LOAD(allocations[index].size) : 1);
    STORE(frees[slot].was_readable, read_head(address, &head) == READ);
    STORE(frees[slot].size_word, head.size);
    STORE(frees[slot].second_word, head.second);
    __atomic_fetch_or(&freed_in_use, UINT64_C(1) << slot, __ATOMIC_RELAXED);
}

enum chunk_state { NO_CHUNK, CHUNK_FREE, CHUNK_IN_USE };

/* What the block at this address is to glibc's malloc. A cached one counts as in use. */
static enum chunk_state chunk_at(uint64_t address, const struct head *head)
{
    uint64_t size = head->size & ~(uint64_t)FLAGS, word;
    if (address % (FLAGS + 1) || size < SMALLEST_CHUNK ||
        peek(address + size - 3 * sizeof word, &word, sizeof word) != READ)
        return NO_CHUNK;
    if (head->size & IS_MAPPED)
        return (head->previous_size + size) % READABLE_PAGE ? NO_CHUNK : CHUNK_IN_USE;
    if (peek(address + size - sizeof word, &word, sizeof word) != READ || !(word & PREVIOUS_IN_USE))
        return CHUNK_FREE;
    /* A chunk that was merged into the free one before it keeps its old head. */
    bool is_merged =
        !(head->size & PREVIOUS_IN_USE) &&
        (peek(address - head->previous_size - sizeof word, &word, sizeof word) != READ ||
         (word & ~(uint64_t)FLAGS) != head->previous_size);
    return is_merged ? CHUNK_FREE : CHUNK_IN_USE;
}

enum finding { UNSURE, STILL_FREE, REUSED };

static bool is_untouched(struct free_slot *slot, const struct head *head)
{
    return head->size == LOAD(slot->size_word) && head->second == LOAD(slot->second_word);
}

static enum finding judge(struct free_slot *slot, uint64_t address, uint64_t size)
{
    struct head head;
    enum sight sight = read_head(address, &head);
    if (sight != READ)
        return sight == UNMAPPED ? STILL_FREE : UNSURE;
    if (!LOAD(slot->was_readable))
        return REUSED;
    uint64_t start = LOAD(slot->address), chunk_size = head.size & ~(uint64_t)FLAGS;
    enum chunk_state state = chunk_at(address, &head);
    /* A cached chunk has a mark in its second word, which malloc takes away. */
    bool is_cached = address == start && chunk_size <= LARGEST_CACHED && head.second &&
                     is_untouched(slot, &head);
    if (state == CHUNK_IN_USE && chunk_size >= size + sizeof head.size && !is_cached)
        return REUSED;
    if (address == start)
        return state != NO_CHUNK || is_untouched(slot, &head) ? STILL_FREE : UNSURE;
    if (read_head(start, &head) != READ)
        return UNSURE;
    state = chunk_at(start, &head);
    chunk_size = head.size & ~(uint64_t)FLAGS;
    return (state == CHUNK_FREE && start + chunk_size > address) ||
                   (is_untouched(slot, &head) &&
                    (state == NO_CHUNK || chunk_size <= LARGEST_CACHED))
               ? STILL_FREE
               : UNSURE;
}

void freed_look(uint64_t address, uint64_t size, freed_note_function *note)
{
    EACH_FREE(slot) {
        if (address - LOAD(frees[slot].address) >= LOAD(frees[slot].size) || record_nesting)
            continue;
        /* Building the kernel has often just taken that block, which is then no sign of the host.
         */
        if (!size && address == LOAD(frees[slot].address))
            return;
        enum finding finding = judge(&frees[slot], address, size);
        if (finding != UNSURE) {
            note((const void *)address, finding == REUSED);
            freed_renew_site();
        }
        /* Once in doubt, always: a program that has the address would pay for a look at each call.
         */
        if (finding != STILL_FREE)
            __atomic_fetch_and(&freed_in_use, ~(UINT64_C(1) << slot), __ATOMIC_RELAXED);
        return;
    }
}
