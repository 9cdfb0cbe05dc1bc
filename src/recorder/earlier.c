#include "recorder/earlier.h"

#include <bsd/sys/tree.h>
#include <errno.h>

#include "base/hash.h"
#include "recorder/freed.h"
#include "recorder/record.h"

struct kernel {
    uint32_t name;
    uint32_t told; /* what earlier_gaps was then */
};

struct block {
    uint64_t address, size;
    earlier_memory_note *note;
    enum earlier_kind kind;
    uint32_t told;
    RB_ENTRY(block) by_address;
    struct block *next_spare;
};

uint32_t earlier_gaps;

/* A forked child finds it zero: it has a table of its own. */
static struct {
    pthread_mutex_t lock;
    struct arena arena;
    struct set kernels;
    RB_HEAD(blocks, block) blocks;
    struct block *spare;
} * kept;

static THREAD_LOCAL bool has_lock;

/* Blocks that overlap are equal. */
static int compare_blocks(const struct block *a, const struct block *b)
{
    if (a->address < b->address)
        return b->address - a->address < a->size ? 0 : -1;
    return a->address - b->address < b->size ? 0 : 1;
}

RB_GENERATE_INTERNAL(blocks, block, by_address, compare_blocks, __attribute__((unused)) static)

__attribute__((constructor)) static void make_kept(void)
{
    int saved = errno;
    kept = storage_pages_until_fork(sizeof *kept);
    errno = saved;
}

/* Only the outermost API's objects are shown, and a signal handler must not wait for its thread. */
static bool lock(void)
{
    if (!kept || record_nesting || has_lock)
        return false;
    has_lock = true;
    pthread_mutex_lock(&kept->lock);
    return true;
}

static void unlock(void)
{
    pthread_mutex_unlock(&kept->lock);
    has_lock = false;
}

static uint32_t gaps_now(void)
{
    return __atomic_load_n(&earlier_gaps, __ATOMIC_RELAXED);
}

static uint64_t key_of(earlier_kernel_note *note, uint64_t handle)
{
    return hash_mix(hash_mix(0, (uintptr_t)note), handle);
}

void earlier_keep_kernel(earlier_kernel_note *note, uint64_t kernel, const char *name)
{
    if (!kernel || !lock())
        return;
    int saved = errno;
    uint64_t key = key_of(note, kernel);
    struct kernel *known = (struct kernel *)set_find(&kept->kernels, key);
    if (!known && (known = arena_allocate(&kept->arena, sizeof *known)))
        set_add(&kept->kernels, key, (uint64_t)known);
    if (known) {
        __atomic_store_n(&known->name, table_string(name), __ATOMIC_RELAXED);
        __atomic_store_n(&known->told, 0, __ATOMIC_RELAXED);
    }
    errno = saved;
    unlock();
}

void earlier_tell_kernel(earlier_kernel_note *note, uint64_t kernel)
{
    uint32_t gaps = gaps_now();
    struct kernel *known =
        kept ? (struct kernel *)set_find(&kept->kernels, key_of(note, kernel)) : NULL;
    if (!known || __atomic_load_n(&known->told, __ATOMIC_RELAXED) == gaps)
        return;
    note(kernel, __atomic_load_n(&known->name, __ATOMIC_RELAXED));
    __atomic_store_n(&known->told, gaps, __ATOMIC_RELAXED);
    freed_renew_site();
}

/* With the lock, as the next. */
static struct block *find_block(uint64_t address)
{
    return RB_FIND(blocks, &kept->blocks, &((struct block){.address = address, .size = 1}));
}

static void remove_block(struct block *block)
{
    RB_REMOVE(blocks, &kept->blocks, block);
    block->next_spare = kept->spare;
    kept->spare = block;
}

void earlier_keep_memory(earlier_memory_note *note, uint64_t address, uint64_t size,
                         enum earlier_kind kind)
{
    if (!address || !size || !lock())
        return;
    int saved = errno;
    struct block *block = kept->spare;
    if (block)
        kept->spare = block->next_spare;
    if (block || (block = arena_allocate(&kept->arena, sizeof *block))) {
        *block = (struct block){.address = address, .size = size, .note = note, .kind = kind};
        /* Those that went with their context. */
        for (struct block *old; (old = RB_INSERT(blocks, &kept->blocks, block));)
            remove_block(old);
    }
    errno = saved;
    unlock();
}

void earlier_forget_memory(uint64_t address)
{
    if (!lock())
        return;
    struct block *block = find_block(address);
    if (block && block->address == address)
        remove_block(block);
    unlock();
}

/* The note is written with the lock, so that no other thread's use or free comes before it. */
void earlier_tell_memory(earlier_memory_note *note, uint64_t address)
{
    uint32_t gaps = gaps_now();
    if (!lock())
        return;
    struct block *block = find_block(address);
    if (block && block->note == note && block->told != gaps) {
        note((const void *)block->address, block->size, block->kind);
        block->told = gaps;
        freed_renew_site();
    }
    unlock();
}

void earlier_hides_order(void)
{
    struct control_page *control = __atomic_load_n(&process->control, __ATOMIC_ACQUIRE);
    if (control && !__atomic_load_n(&control->hidden_order_ticks, __ATOMIC_RELAXED))
        __atomic_store_n(&control->hidden_order_ticks, clock_ticks(settings.clock_source),
                         __ATOMIC_RELAXED);
}
