/* The same hook as a subscriber under Intel's framework, for when that must be the dispatcher. It
 * hands each notification on as this library's own dispatcher would have. */
#include <dlfcn.h>
#include <stdlib.h>

#include "recorder/hooks.h"
#include "recorder/table.h"
#include "recorder/xpti/sycl_stream.h"
#include "recorder/xpti/ur_calls.h"

typedef void callback_function(uint16_t type, const struct xpti_event *parent,
                               const struct xpti_event *event, uint64_t instance, const void *data);

/* This library has functions of the same names, so the framework's are reached by its handle. */
static struct {
    uint8_t (*xptiRegisterStream)(const char *name);
    int32_t (*xptiRegisterCallback)(uint8_t stream, uint16_t type, callback_function *callback);
    uint64_t (*xptiGetUniversalId)(void);
    const struct xpti_payload *(*xptiQueryPayloadByUID)(uint64_t id);
    const struct xpti_metadata *(*xptiQueryMetadata)(const struct xpti_event *event);
    const char *(*xptiLookupString)(int32_t id);
    struct xpti_object (*xptiLookupObject)(int32_t id);
    int32_t (*xptiGetStashedTuple)(char **key, uint64_t *value);
} framework;

#define FIND(name) (*(void **)&framework.name = dlsym(library, #name))

static bool find_framework(void)
{
    const char *path = secure_getenv("XPTI_FRAMEWORK_DISPATCHER");
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library)
        return false;
    bool found = FIND(xptiRegisterStream) && FIND(xptiRegisterCallback) &&
                 FIND(xptiGetUniversalId) && FIND(xptiQueryPayloadByUID) &&
                 FIND(xptiQueryMetadata) && FIND(xptiLookupString) && FIND(xptiLookupObject) &&
                 FIND(xptiGetStashedTuple);
    dlclose(library);
    return found;
}

static struct location *location_of(const struct xpti_payload *given)
{
    if (!given)
        return NULL;
    struct xpti_payload payload = *given;
    if (payload.file && strcmp(payload.file, "<unknown-file>") == 0)
        payload.file = NULL;
    return location_of_call(&payload);
}

static void see_call(uint16_t type, const struct xpti_event *parent, const struct xpti_event *event,
                     uint64_t instance, const void *call)
{
    (void)parent, (void)instance;
    if (type == XPTI_CALL_END) {
        ur_calls_end(call);
        return;
    }
    struct location *location = event ? location_of(event->payload) : NULL;
    if (!location)
        location = location_of(framework.xptiQueryPayloadByUID(framework.xptiGetUniversalId()));
    ur_calls_begin(call, location);
}

/* The queue that the thread last named, which may be stale. */
static uint64_t stashed_queue(void)
{
    char *key = NULL;
    uint64_t value = 0;
    bool has_one = framework.xptiGetStashedTuple(&key, &value) == XPTI_SUCCESS;
    return has_one && key && strcmp(key, "queue_id") == 0 ? value : 0;
}

/* Takes the event's queue from its metadata, if that has one; and hands it all on if `is_new`. */
static void read_metadata(const struct xpti_event *given, struct event *event, bool is_new)
{
    const struct xpti_metadata *metadata = framework.xptiQueryMetadata(given);
    for (const struct xpti_metadata_node *node = metadata ? metadata->first : NULL; node;
         node = node->next) {
        const char *key = framework.xptiLookupString(node->key);
        struct xpti_object value = framework.xptiLookupObject(node->object);
        if (!key || !value.bytes)
            continue;
        if (strcmp(key, "queue_id") == 0 && value.size == sizeof event->queue_id)
            memcpy(&event->queue_id, value.bytes, value.size);
        if (is_new) {
            sycl_stream_value(value.bytes, value.size, value.type);
            sycl_stream_metadata(event, key);
        }
    }
}

static void see_notification(uint16_t type, const struct xpti_event *parent,
                             const struct xpti_event *given, uint64_t instance, const void *data)
{
    (void)parent;
    struct event event = {.queue_id = stashed_queue()};
    bool is_new = type == XPTI_QUEUE_CREATE || type == XPTI_NODE_CREATE || type == XPTI_EDGE_CREATE;
    if (given) {
        event.shared.unique_id = given->unique_id;
        event.shared.source_id = given->source_id;
        event.shared.target_id = given->target_id;
        event.location = location_of(given->payload);
    }
    if (given && (is_new || type == XPTI_QUEUE_DESTROY))
        read_metadata(given, &event, is_new);
    if (is_new)
        sycl_stream_queue(event.queue_id);
    /* A wait for a queue has an event of its own, which the stream tells by its instance. */
    if ((type == XPTI_WAIT_BEGIN || type == XPTI_WAIT_END) && data &&
        strncmp(data, "queue", strlen("queue")) == 0)
        instance = event.shared.unique_id;
    sycl_stream_notify(type, &event, instance, data);
}

static void subscribe(const char *stream, const uint16_t *types, callback_function *callback)
{
    if (!find_framework()) {
        table_problem("the XPTI framework lacks a function that a subscriber needs, so its stream "
                      "'%s' is not recorded",
                      stream);
        return;
    }
    for (; *types; types++)
        framework.xptiRegisterCallback(framework.xptiRegisterStream(stream), *types, callback);
}

/* Not the `.debug` streams of later releases: where one of those has a subscriber, the runtime
 * stops notifying the plain one, which the user's own subscribers may need. */
EXPORTED void xptiTraceInit(unsigned major, unsigned minor, const char *version, const char *stream)
{
    (void)version;
    static const uint16_t calls[] = {XPTI_CALL_BEGIN, XPTI_CALL_END, 0};
    static const uint16_t notifications[] = {
        XPTI_GRAPH_CREATE, XPTI_NODE_CREATE,   XPTI_EDGE_CREATE, XPTI_TASK_BEGIN,
        XPTI_TASK_END,     XPTI_SIGNAL,        XPTI_WAIT_BEGIN,  XPTI_WAIT_END,
        XPTI_QUEUE_CREATE, XPTI_QUEUE_DESTROY, XPTI_DIAGNOSTICS, 0};
    if (stream && strcmp(stream, "ur.call") == 0 && process_records("ur")) {
        /* The stream's name is a literal of the library that announces it. */
        ur_calls_start(stream, major, minor);
        subscribe(stream, calls, see_call);
    } else if (stream && strcmp(stream, "sycl") == 0 && process_records("sycl")) {
        sycl_stream_start();
        subscribe(stream, notifications, see_notification);
    }
}

/* The framework takes no subscriber without it. All that was recorded is in the files already. */
EXPORTED void xptiTraceFinish(const char *stream)
{
    (void)stream;
}
