#include "recorder/xpti/sycl_stream.h"

#include <stdlib.h>

#include "recorder/xpti/deferred.h"
#include "sycl_hooks.h"

enum { ITEM_LIMIT = 112, RANGE_SIZE = 80, ARGUMENT_SIZE = 24, KNOWN_KEYS = 16 };
enum { BLOB_WORDS = (RANGE_SIZE + (ITEM_LIMIT - 1) * ARGUMENT_SIZE) / sizeof(uint64_t) };

/* sycl_metadata in api/sycl/interface.api. */
struct item {
    uint32_t key, type;
    uint64_t value;
};

/* A key, and what its name says of its value. */
struct key {
    uint32_t number;
    bool is_quantity, is_pointer, is_device_type;
    char name[25]; /* empty for a longer one */
};

/* In the thread's scratch space. */
struct pending {
    const void *bytes;
    size_t size;
    enum xpti_value_type type;

    uint64_t event_id, queue_id;
    uint32_t count, blob_words;
    bool names_null;             /* the runtime is about to refuse this command */
    struct key keys[KNOWN_KEYS]; /* by their item's place, where the next node has the same */
    struct item items[ITEM_LIMIT];
    uint64_t blobs[BLOB_WORDS];
};

_Static_assert(sizeof(struct pending) <= THREAD_SCRATCH_SIZE, "it must fit");

void sycl_stream_start(void)
{
    static bool started;
    if (!__atomic_exchange_n(&started, true, __ATOMIC_RELAXED))
        table_add_schema(&sycl_schema, "");
}

void sycl_stream_value(const void *bytes, size_t size, enum xpti_value_type type)
{
    struct pending *pending = thread_scratch();
    if (!pending)
        return;
    pending->bytes = bytes;
    pending->size = size;
    pending->type = type;
}

static struct item blob_item(struct pending *pending)
{
    size_t words = pending->size / sizeof(uint64_t);
    if ((pending->size != RANGE_SIZE && pending->size != ARGUMENT_SIZE) ||
        pending->blob_words + words > BLOB_WORDS)
        return (struct item){.type = SYCL_OPAQUE, .value = pending->size};
    void *kept = memcpy(pending->blobs + pending->blob_words, pending->bytes, pending->size);
    pending->blob_words += words;
    return (struct item){.type =
                             pending->size == RANGE_SIZE ? SYCL_KERNEL_RANGE : SYCL_KERNEL_ARGUMENT,
                         .value = (uint64_t)kept};
}

/* By bytes, since a wide load would wait for a narrow memcpy to reach the cache. */
static uint64_t number_of(const struct pending *pending)
{
    uint64_t number = 0;
    for (size_t i = pending->size; i--;)
        number = number << 8 | ((const uint8_t *)pending->bytes)[i];
    return number;
}

static struct item number_item(const struct pending *pending, const struct key *key)
{
    struct item item = {.type = pending->type, .value = number_of(pending)};
    unsigned spare = 64 - 8 * pending->size;
    if (pending->type == XPTI_SIGNED)
        item.value = (int64_t)(item.value << spare) >> spare;
    /* The runtime passes addresses as plain numbers. */
    else if (pending->type == XPTI_BINARY ||
             (pending->type == XPTI_UNSIGNED && !spare && !key->is_quantity))
        item.type = SYCL_ADDRESS;
    else if (pending->type == XPTI_FLOATING && spare)
        item = (struct item){.type = SYCL_OPAQUE, .value = pending->size};
    return item;
}

static struct item string_item(const struct pending *pending)
{
    size_t size = pending->size < TABLE_SIZE_LIMIT ? pending->size : TABLE_SIZE_LIMIT;
    return (struct item){.type = SYCL_STRING,
                         .value = table_intern(TABLE_BYTES, pending->bytes, size)};
}

static const struct key *find_key(struct pending *pending, const char *name)
{
    struct key *key = &pending->keys[pending->count < KNOWN_KEYS ? pending->count : KNOWN_KEYS - 1];
    if (key->number && *name && strcmp(name, key->name) == 0)
        return key;
    *key = (struct key){.number = table_string(name),
                        .is_quantity = strstr(name, "size") || strstr(name, "_id"),
                        .is_pointer = strstr(name, "_ptr"),
                        .is_device_type = strcmp(name, "sycl_device_type") == 0};
    size_t length = strnlen(name, sizeof key->name);
    memcpy(key->name, name, length < sizeof key->name ? length : 0);
    return key;
}

void sycl_stream_metadata(const struct event *event, const char *name)
{
    struct pending *pending = thread_scratch();
    if (!pending || !pending->bytes)
        return;
    if (pending->event_id != event->shared.unique_id) {
        pending->event_id = event->shared.unique_id;
        pending->count = pending->blob_words = 0;
        pending->names_null = false;
    }
    if (pending->count == ITEM_LIMIT)
        return;
    const struct key *key = find_key(pending, name);
    if (key->is_device_type && pending->type == XPTI_STRING && pending->size >= strlen("HOST") &&
        memcmp(pending->bytes, "HOST", strlen("HOST")) == 0)
        deferred_expect();
    bool is_number = pending->size && pending->size <= sizeof(uint64_t);
    struct item item = pending->type == XPTI_STRING ? string_item(pending)
                       : is_number                  ? number_item(pending, key)
                                                    : blob_item(pending);
    pending->names_null |= item.type == SYCL_ADDRESS && !item.value && key->is_pointer;
    item.key = key->number;
    pending->items[pending->count++] = item;
    pending->bytes = NULL;
}

void sycl_stream_queue(uint64_t queue_id)
{
    struct pending *pending = thread_scratch();
    if (pending)
        pending->queue_id = queue_id;
}

/* Writes one of the notes that bring a new node or edge, with its metadata. */
static void note_creation(enum xpti_trace_type type, struct event *event, uint64_t instance,
                          const char *label)
{
    struct pending *pending = thread_scratch();
    if (!pending)
        return;
    const struct xpti_event *shared = &event->shared;
    uint32_t count = pending->event_id == shared->unique_id ? pending->count : 0;
    event->queue_id = pending->queue_id;
    if (type == XPTI_QUEUE_CREATE) {
        event_keep(event);
        sycl_note_queue_create(shared->unique_id, instance, count, pending->items);
    } else if (type == XPTI_NODE_CREATE) {
        deferred_node_create(event, instance, label);
        if (count && pending->names_null)
            record_stack(STACKS_OBJECTS);
        sycl_note_node_create(shared->unique_id, event->queue_id, table_string(label), count,
                              pending->items);
    } else {
        event_spare(shared->source_id);
        event_spare(shared->target_id);
        sycl_note_edge_create(shared->source_id, shared->target_id, count, pending->items);
    }
    pending->event_id = pending->queue_id = 0;
}

/* `text` is such as "queue.wait[0x55d0]". */
static void note_wait(uint64_t node, uint64_t instance, const char *text)
{
    size_t length = text ? strcspn(text, "[") : 0;
    uint32_t label = length ? table_intern(TABLE_BYTES, text, length) : 0;
    uint64_t object = length && text[length] ? strtoull(text + length + 1, NULL, 16) : 0;
    sycl_note_wait_begin(node, instance, label, (const void *)object);
}

void sycl_stream_notify(enum xpti_trace_type type, struct event *event, uint64_t instance,
                        const void *data)
{
    uint64_t node = event->shared.unique_id;
    /* A wait for an event comes with the event of its queue, whose location is not the wait's. */
    if (type == XPTI_NODE_CREATE || type == XPTI_TASK_BEGIN || type == XPTI_DIAGNOSTICS ||
        (type == XPTI_WAIT_BEGIN && instance == node))
        location_record(event->location);
    switch (type) {
    case XPTI_GRAPH_CREATE:
        event_keep(event);
        sycl_note_graph_create(instance);
        break;
    case XPTI_QUEUE_CREATE:
    case XPTI_NODE_CREATE:
    case XPTI_EDGE_CREATE:
        note_creation(type, event, instance, data);
        break;
    case XPTI_QUEUE_DESTROY:
        sycl_note_queue_destroy(node, instance, event->queue_id);
        break;
    case XPTI_TASK_BEGIN:
        deferred_task_begin(event, instance);
        sycl_note_task_begin(node, instance, event->queue_id);
        break;
    case XPTI_TASK_END:
        deferred_task_end();
        sycl_note_task_end(node, instance, event->queue_id);
        break;
    case XPTI_SIGNAL:
        sycl_note_signal(node, data);
        break;
    case XPTI_WAIT_BEGIN:
        deferred_new_errand();
        note_wait(node, instance, data);
        break;
    case XPTI_WAIT_END:
        sycl_note_wait_end(node, instance);
        break;
    case XPTI_DIAGNOSTICS:
        sycl_note_diagnostic(data);
        break;
    default:
        break;
    }
}
