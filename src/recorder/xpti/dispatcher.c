/* The functions that the runtimes call in a dispatcher. Being the dispatcher costs a third of being
 * a subscriber under Intel's, and needs no C++. The names are XPTI's. */
#include "recorder/hooks.h"
#include "recorder/xpti/kernel_names.h"
#include "recorder/xpti/sycl_stream.h"
#include "recorder/xpti/ur_calls.h"

enum stream { STREAM_UR = 1, STREAM_SYCL, STREAM_OTHER };

static bool enabled[UINT8_MAX + 1];
/* The location of the SYCL call in progress, where the runtime sets one. */
static THREAD_LOCAL struct location *universal_location;

/* Later releases move what costs most to a second stream, and use that one if it is enabled. */
EXPORTED uint8_t xptiRegisterStream(const char *name)
{
    if (name && (strcmp(name, "sycl") == 0 || strcmp(name, "sycl.debug") == 0))
        return STREAM_SYCL;
    if (name && (strcmp(name, "ur.call") == 0 || strcmp(name, "ur.call.debug") == 0))
        return STREAM_UR;
    return STREAM_OTHER;
}

EXPORTED int32_t xptiInitialize(const char *name, uint32_t major, uint32_t minor, const char *text)
{
    (void)text;
    enum stream stream = xptiRegisterStream(name);
    if (stream == STREAM_UR && process_records("ur")) {
        /* The stream's name is a literal of the library that announces it. */
        ur_calls_start(name, major, minor);
        enabled[stream] = true;
    } else if (stream == STREAM_SYCL && process_records("sycl")) {
        sycl_stream_start();
        kernel_names_remember(__builtin_return_address(0));
        enabled[stream] = true;
    }
    return XPTI_SUCCESS;
}

EXPORTED bool xptiTraceEnabled(void)
{
    return process != NULL;
}

EXPORTED bool xptiCheckTraceEnabled(uint8_t stream, uint16_t type)
{
    (void)type;
    return enabled[stream];
}

EXPORTED int32_t xptiNotifySubscribers(uint8_t stream, uint16_t type, struct event *parent,
                                       struct event *event, uint64_t instance, const void *data)
{
    (void)parent;
    if (!enabled[stream])
        return XPTI_SUCCESS;
    /* Built with -DNDEBUG, a USM call's event has no location, but its universal id has. */
    if (stream == STREAM_UR && type == XPTI_CALL_BEGIN)
        ur_calls_begin(data, event && event->location ? event->location : universal_location);
    else if (stream == STREAM_UR && type == XPTI_CALL_END)
        ur_calls_end(data);
    else if (stream == STREAM_SYCL)
        sycl_stream_notify(type, event ? event : event_of_call(NULL), instance, data);
    return XPTI_SUCCESS;
}

/* The name is a literal of the loader's, so after the first time its address tells. */
static bool is_for_call(const char *name)
{
    static const char *literal;
    if (!name || name == __atomic_load_n(&literal, __ATOMIC_RELAXED))
        return name != NULL;
    if (strcmp(name, "Unified Runtime call") != 0)
        return false;
    __atomic_store_n(&literal, name, __ATOMIC_RELAXED);
    return true;
}

EXPORTED struct event *xptiMakeEvent(const char *name, const struct xpti_payload *payload,
                                     uint16_t type, int32_t activity, uint64_t *instance)
{
    (void)type, (void)activity;
    struct event *event = is_for_call(name) ? event_of_call(location_of_call(payload))
                                            : event_new(location_find(payload));
    if (instance)
        *instance = event->shared.instance_id;
    return event;
}

EXPORTED void xptiReleaseEvent(struct event *event)
{
    if (event)
        event_release(event);
}

/* Each thread draws from a block of its own, above the numbers of events. */
EXPORTED uint64_t xptiGetUniqueId(void)
{
    enum { BLOCK = 1 << 20 };
    static uint64_t blocks = UINT64_C(1) << 48;
    static THREAD_LOCAL uint64_t next;
    if (next % BLOCK == 0)
        next = __atomic_fetch_add(&blocks, BLOCK, __ATOMIC_RELAXED);
    return next++;
}

/* A universal id is the address of its location. */
EXPORTED uint64_t xptiRegisterPayload(const struct xpti_payload *payload)
{
    return (uint64_t)location_of_call(payload);
}

EXPORTED const struct xpti_payload *xptiQueryPayloadByUID(uint64_t id)
{
    return event_of_call((struct location *)id)->shared.payload;
}

EXPORTED const struct xpti_payload *xptiQueryPayload(const struct event *event)
{
    return event ? event->shared.payload : NULL;
}

EXPORTED uint64_t xptiGetUniversalId(void)
{
    return (uint64_t)universal_location;
}

EXPORTED void xptiSetUniversalId(uint64_t id)
{
    universal_location = (struct location *)id;
}

EXPORTED int32_t xptiRegisterObject(const char *bytes, size_t size, uint8_t type)
{
    if (enabled[STREAM_SYCL])
        sycl_stream_value(bytes, size, type);
    return 1;
}

EXPORTED int32_t xptiAddMetadata(const struct event *event, const char *key, int32_t object)
{
    (void)object;
    if (enabled[STREAM_SYCL] && event && key)
        sycl_stream_metadata(event, key);
    return XPTI_SUCCESS;
}

EXPORTED int32_t xptiStashTuple(const char *key, uint64_t value)
{
    if (enabled[STREAM_SYCL] && key && strcmp(key, "queue_id") == 0)
        sycl_stream_queue(value);
    return XPTI_SUCCESS;
}
