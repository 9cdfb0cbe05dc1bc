#include "recorder/xpti/deferred.h"

#include "base/hash.h"
#include "recorder/record.h"

/* A slot is only torn when a node has been held back for as long as it takes to lose it. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

enum { SLOT_COUNT = 1 << 16 };

static bool is_expected;
/* The latest nodes. They are not kept in the events, since a subscriber does not own those. */
static struct slot {
    uint32_t tag, stack;
    struct location *location;
    uint64_t errand;
} slots[SLOT_COUNT];

/* Stands for the program's call that this thread is in: its latest submission or wait. */
static THREAD_LOCAL uint64_t errand;

static THREAD_LOCAL struct task {
    struct location *location;
    uint32_t stack;
    bool is_late; /* the thread is on another errand than the one that made the node */
} task;

void deferred_expect(void)
{
    STORE(is_expected, true);
}

void deferred_new_errand(void)
{
    static uint64_t last;
    if (LOAD(is_expected))
        errand = __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
}

/* The dispatcher counts both numbers up together, and so takes every slot in turn. */
static struct slot *slot_of(const struct event *event, uint64_t instance)
{
    return &slots[(event->shared.unique_id + 2 * instance) % SLOT_COUNT];
}

/* A forked child has a table of its own, in which its parent's numbers mean nothing. */
static uint32_t tag_of(const struct event *event, uint64_t instance)
{
    return hash_mix(hash_mix(process->identity, event->shared.unique_id), instance);
}

void deferred_node_create(const struct event *event, uint64_t instance, const char *label)
{
    /* A buffer's release gets its node at the first use, but belongs to the destructor. */
    if (!LOAD(is_expected) || !process || !label || strstr(label, "alloc"))
        return;
    if (event->location)
        deferred_new_errand();
    struct slot *slot = slot_of(event, instance);
    STORE(slot->stack, settings.stack_level >= STACKS_COMMANDS ? record_stack_now() : 0);
    /* A queue's memcpy or memset that must wait makes a second node inside its task. */
    STORE(slot->location, event->location ? event->location : task.location);
    STORE(slot->errand, errand);
    STORE(slot->tag, tag_of(event, instance));
}

void deferred_task_begin(const struct event *event, uint64_t instance)
{
    if (!LOAD(is_expected) || !process)
        return;
    struct slot *slot = slot_of(event, instance);
    task =
        LOAD(slot->tag) == tag_of(event, instance)
            ? (struct task){LOAD(slot->location), LOAD(slot->stack), LOAD(slot->errand) != errand}
            : (struct task){0};
}

void deferred_task_end(void)
{
    task = (struct task){0};
}

struct location *deferred_location(struct location *given)
{
    if (!task.location)
        return task.is_late ? NULL : given;
    /* Where the two agree, the call's own has the better name: a node's may be its kernel's. */
    return given && given->payload.line == task.location->payload.line ? given : task.location;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* A wait in the task keeps its own stack: that is where the host stood still. */
void deferred_record_stack(const char *function)
{
    if (!task.stack || record_nesting ||
        !(starts_with(function, "urEnqueue") || starts_with(function, "urKernelSetArg")))
        return;
    record_stack_again(task.stack);
}
