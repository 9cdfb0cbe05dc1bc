/* A Level Zero driver for tests, which the real loader opens when ZE_ENABLE_ALT_DRIVERS names it.
 * Its one device is the host's memory. It allocates, copies, fills, signals and runs a few built-in
 * kernels, but only while the program waits, so a missing wait always shows.
 *
 * It never reuses a handle or an address, so a faulty program does no harm. It is built with
 * headers of version 1.4, and declares the little that it needs of later ones. */
#pragma once

#include <level_zero/ze_ddi.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Its functions take what the loader's do, whether they need it or not. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { TICKS_PER_SECOND = 12500 * 1000, TIMESTAMP_BITS = 36, KERNEL_TIMESTAMP_BITS = 32 };
/* So that a test knows how long each command took. */
enum { USUAL_MICROSECONDS = 2 };
enum { ARGUMENT_LIMIT = 4, WAIT_LIMIT = 8, PIXEL_SIZE = 4, COUNTER_BASED_POOL_DESC = 0x20014 };

extern pthread_mutex_t driver_lock;

static inline void unlock_at_end(pthread_mutex_t **lock)
{
    pthread_mutex_unlock(*lock);
}

/* Holds the driver's one lock to the end of the block. */
#define LOCK()                                                                    \
    __attribute__((cleanup(unlock_at_end))) pthread_mutex_t *held = &driver_lock; \
    pthread_mutex_lock(held)

#define REQUIRE_LIVE(handle)                                    \
    if (!(handle) || ((struct object *)(handle))->is_destroyed) \
    return ZE_RESULT_ERROR_INVALID_NULL_HANDLE

struct object {
    bool is_destroyed;
    int children; /* that are not destroyed */
    struct object *parent;
};

struct _ze_event_pool_handle_t {
    struct object object;
    uint32_t flags, count;
    bool is_counter_based;
};

/* A fence is one too. */
struct _ze_event_handle_t {
    struct object object;
    bool has_timestamps, is_counter_based, is_signalled;
    uint64_t bound, reached; /* counter-based: the commands that signal it, and those that have */
    ze_kernel_timestamp_data_t ticks;
};

struct _ze_image_handle_t {
    struct object object;
    size_t pitch;
    char pixels[];
};

struct launch {
    const struct built_in *code; /* NULL for a kernel that does nothing */
    uint64_t arguments[ARGUMENT_LIMIT];
    uint64_t items;
};

struct _ze_kernel_handle_t {
    struct object object;
    char *name;
    struct launch launch;
};

/* Whether TEST_DRIVER_IS_`word` is set. STRICT: a context or pool that still has objects cannot be
 * destroyed. NPU: the device is no GPU. BARE: a pool with timestamps aborts the program. */
bool is_asked(const char *word);
void *object_new(size_t size, void *parent);
ze_result_t object_destroy(void *handle);
uint64_t device_ticks(void);
/* Returns the microseconds that it is said to take. */
uint64_t kernel_run(const struct launch *launch);

/* An entry of a dispatch table. A later version's has a slot that the header does not name. */
#define SET_LATER(table, version, minor, slot, function) \
    if ((version) >= ZE_MAKE_VERSION(1, minor))          \
    ((void **)(table))[slot] = (void *)(function)

#define TABLE(Name, name) \
    ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, ze_##name##_dditable_t *table)

/* One of a later version, as an array. */
#define LATER_TABLE(Name)                                                                    \
    ze_result_t get_##Name(ze_api_version_t, void *) __asm__("zeGet" #Name "ProcAddrTable"); \
    ze_result_t get_##Name(ze_api_version_t version, void *table)

ze_result_t create_counter_event(ze_context_handle_t context, ze_device_handle_t device,
                                 uint64_t *device_address, uint64_t *host_address, uint64_t value,
                                 const ze_event_desc_t *description, ze_event_handle_t *made);

/* engine.c */

struct command {
    enum { NOTHING, COPY, FILL, LAUNCH, RESET } kind;
    char *to;
    const char *from;
    size_t width, height, to_pitch, from_pitch; /* a pattern's size is its pitch */
    struct launch launch;
    ze_event_handle_t signal; /* or the one to reset */
    uint32_t wait_count;
    struct awaited {
        ze_event_handle_t event;
        uint64_t count; /* of a counter-based one */
    } waits[WAIT_LIMIT];
    struct command *next;
};

/* A command list or a command queue. A regular list only keeps its commands. */
struct queue {
    struct object object;
    bool is_regular, is_synchronous;
    struct command *first, *last;
    struct queue *graph; /* that is being captured; a graph is a regular list */
    struct queue *older;
};

struct queue *queue_new(ze_context_handle_t context, bool is_regular, bool is_synchronous);
/* With the lock. */
void queue_add(struct queue *queue, const struct command *command);
bool event_is_signalled(ze_event_handle_t event);
void engine_wake(void);
/* With the lock: runs all that can run. Only an endless timeout waits for another thread. */
ze_result_t engine_wait(struct queue *queue, ze_event_handle_t event, uint64_t timeout);
ze_result_t wait_for_device(void);
