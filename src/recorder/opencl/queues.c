#include "recorder/opencl/queues.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/hash.h"
#include "recorder/opencl/layer.h"
#include "recorder/opencl/timing.h"

enum { WORD = sizeof(uint64_t) };

/* A forked child keeps these, since it may go on with its parent's queues. */
static struct set known;
static struct arena arena;
static _Atomic bool any_hides_profiling;
static info_function *ask_event;

/* A handle keeps its entry for good, and a thread mostly goes on with the same one. */
static struct known_queue *find(uint64_t handle)
{
    static THREAD_LOCAL struct known_queue *last;
    struct known_queue *queue = last;
    if (queue && queue->handle == handle)
        return queue;
    return last = (struct known_queue *)set_find(&known, hash_mix(0, handle));
}

struct known_queue *opencl_timed_queue(uint64_t handle)
{
    struct known_queue *queue = find(handle);
    return queue && queue->is_timed && queue->identity == process->identity ? queue : NULL;
}

static bool can_read(uint64_t address, size_t size)
{
    return address && readable(&this_thread->pages, address, size);
}

/* What a call that makes a queue keeps in `local`. */
struct making {
    uint64_t flags; /* the program's */
    bool is_timed;
    uint32_t list_length;
    const uint64_t *list; /* the program's */
    uint64_t *longer_list;
};

static bool is_to_be_timed(uint64_t flags)
{
    return settings.takes_device_times && !(flags & CL_QUEUE_ON_DEVICE) && opencl_start_timing();
}

void opencl_add_profiling(uint64_t *local, uint64_t *flags)
{
    struct making *making = (struct making *)local;
    making->flags = *flags;
    if ((making->is_timed = is_to_be_timed(*flags)))
        *flags |= CL_QUEUE_PROFILING_ENABLE;
}

/* False if it is unreadable or too long. */
static bool read_list(struct making *making)
{
    for (uint32_t at = 0; making->list; at += 2) {
        if (at + 2 >= QUEUE_PROPERTY_LIMIT || !can_read((uintptr_t)&making->list[at], WORD))
            return false;
        making->list_length = at + 1;
        if (!making->list[at])
            break;
        if (!can_read((uintptr_t)&making->list[at + 1], WORD))
            return false;
        if (making->list[at] == CL_QUEUE_PROPERTIES)
            making->flags = making->list[at + 1];
    }
    return true;
}

enum { LONGER_LIST_SIZE = (QUEUE_PROPERTY_LIMIT + 3) * WORD };

void opencl_add_profiling_to_list(uint64_t *local, uint64_t *list)
{
    struct making *making = (struct making *)local;
    making->list = (const uint64_t *)*list;
    making->is_timed =
        settings.takes_device_times && read_list(making) && is_to_be_timed(making->flags);
    if (!making->is_timed || (making->flags & CL_QUEUE_PROFILING_ENABLE))
        return;
    int saved = errno;
    uint64_t *longer = making->longer_list = storage_pages(LONGER_LIST_SIZE);
    errno = saved;
    if (!(making->is_timed = longer))
        return;
    if (making->list)
        memcpy(longer, making->list, making->list_length * WORD);
    *list = (uintptr_t)longer;
    while (*longer && *longer != CL_QUEUE_PROPERTIES)
        longer += 2;
    longer[0] = CL_QUEUE_PROPERTIES;
    longer[1] |= CL_QUEUE_PROFILING_ENABLE;
}

static void describe(struct known_queue *queue, const struct making *making, uint64_t device)
{
    queue->hides_profiling = making->is_timed && !(making->flags & CL_QUEUE_PROFILING_ENABLE);
    queue->hides_list = making->longer_list != NULL;
    queue->list_length = making->list_length;
    if (queue->hides_list && making->list)
        memcpy(queue->list, making->list, making->list_length * WORD);
    /* What was pending at a fork is the parent's. */
    if (queue->identity != process->identity)
        queue->pending_count = 0;
    queue->identity = process->identity;
    queue->is_timed = making->is_timed;
    queue->references = 1;
    queue->tells_queued = false;
    queue->is_out_of_order = making->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->device = device;
    if (queue->hides_profiling)
        any_hides_profiling = true;
}

void opencl_keep_queue(uint64_t *local, uint64_t handle, uint64_t device)
{
    const struct making *making = (const struct making *)local;
    if (!settings.takes_device_times)
        return;
    struct guard guard;
    process_lock(&guard);
    if (!ask_event)
        ask_event = layer_real("clGetEventInfo");
    if (handle && !find(handle)) {
        struct known_queue *new = arena_allocate(&arena, sizeof *new);
        if (new) {
            new->handle = handle;
            set_add(&known, hash_mix(0, handle), (uintptr_t) new);
        }
    }
    if (handle && find(handle))
        describe(find(handle), making, device);
    if (making->longer_list)
        munmap(making->longer_list, LONGER_LIST_SIZE);
    process_unlock(&guard);
}

/* OpenCL 1.0 lets a program switch profiling on and off. */
void opencl_keep_profiling(uint64_t *local, uint64_t *flags, uint64_t enable)
{
    local[0] = *flags;
    if (settings.takes_device_times && !enable)
        *flags &= ~(uint64_t)CL_QUEUE_PROFILING_ENABLE;
}

void opencl_changed_queue(const uint64_t *local, uint32_t status, uint64_t handle, uint64_t enable,
                          uint64_t old_flags)
{
    struct known_queue *queue = status == CL_SUCCESS ? find(handle) : NULL;
    if (!queue)
        return;
    if (queue->hides_profiling && old_flags)
        *(uint64_t *)old_flags &= ~(uint64_t)CL_QUEUE_PROFILING_ENABLE;
    if (local[0] & CL_QUEUE_PROFILING_ENABLE)
        queue->hides_profiling = !enable;
    if (queue->hides_profiling)
        any_hides_profiling = true;
    if (local[0] & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        queue->is_out_of_order = enable;
}

/* The program's buffer may have room only for its own list, so the runtime is not given it. */
void opencl_ask_queue(uint64_t *local, uint64_t handle, uint64_t name, uint64_t *value)
{
    const struct known_queue *queue = find(handle);
    local[0] = (uintptr_t)queue;
    local[1] = *value;
    if (queue && queue->hides_list && name == CL_QUEUE_PROPERTIES_ARRAY)
        *value = 0;
}

static void refuse(uint32_t *status, int32_t *result, uint64_t error)
{
    *status = (uint32_t)error;
    *result = (int32_t)error;
}

void opencl_answer_queue(const uint64_t *local, uint32_t *status, int32_t *result, uint64_t name,
                         uint64_t room, uint64_t size_out)
{
    const struct known_queue *queue = (const struct known_queue *)local[0];
    void *value = (void *)local[1];
    if (!queue || *status != CL_SUCCESS)
        return;
    if (name == CL_QUEUE_PROPERTIES && queue->hides_profiling && value) {
        uint64_t flags;
        memcpy(&flags, value, sizeof flags);
        flags &= ~(uint64_t)CL_QUEUE_PROFILING_ENABLE;
        memcpy(value, &flags, sizeof flags);
    }
    if (name != CL_QUEUE_PROPERTIES_ARRAY || !queue->hides_list)
        return;
    size_t size = queue->list_length * WORD;
    if (size_out)
        memcpy((void *)size_out, &size, sizeof size);
    if (value && room < size)
        refuse(status, result, CL_INVALID_VALUE);
    else if (value)
        memcpy(value, queue->list, size);
}

/* What the outputs of a question about an event's times held. Whose event it is can be asked only
 * afterwards: a wild handle must reach the runtime in the program's own call. */
struct outputs {
    uint64_t value, size;
    bool has_value, has_size;
};

void opencl_ask_profiling(uint64_t *local, uint64_t room, uint64_t value, uint64_t size_out)
{
    struct outputs *outputs = (struct outputs *)local;
    if (!any_hides_profiling)
        return;
    if ((outputs->has_value = room >= WORD && can_read(value, WORD)))
        memcpy(&outputs->value, (void *)value, WORD);
    if ((outputs->has_size = can_read(size_out, WORD)))
        memcpy(&outputs->size, (void *)size_out, WORD);
}

void opencl_answer_profiling(const uint64_t *local, uint32_t *status, int32_t *result,
                             uint64_t event, uint64_t value, uint64_t size_out)
{
    const struct outputs *outputs = (const struct outputs *)local;
    if (!any_hides_profiling || (*status != CL_SUCCESS && *status != (uint32_t)CL_INVALID_VALUE))
        return;
    int saved = errno;
    uint64_t handle = 0;
    ask_event(event, CL_EVENT_COMMAND_QUEUE, sizeof handle, &handle, NULL);
    errno = saved;
    const struct known_queue *queue = find(handle);
    if (!queue || !queue->hides_profiling)
        return;
    if (outputs->has_value)
        memcpy((void *)value, &outputs->value, WORD);
    if (outputs->has_size)
        memcpy((void *)size_out, &outputs->size, WORD);
    refuse(status, result, CL_PROFILING_INFO_NOT_AVAILABLE);
}

_Static_assert(sizeof(struct making) <= HOOK_LOCAL_WORDS * WORD, "it lies in `local`");
