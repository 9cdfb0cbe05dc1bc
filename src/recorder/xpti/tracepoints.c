/* Releases after 2025.3 ask for events as C++ objects, and call them without looking for NULL. An
 * event's `tracepoint` field is such an object: a pointer to these virtual functions, in the order
 * of xpti_tracepoint_t. */
#include "recorder/hooks.h"
#include "recorder/xpti/events.h"

static struct event *event_of(void *tracepoint)
{
    return (struct event *)((char *)tracepoint - offsetof(struct event, tracepoint));
}

static void *nothing(void)
{
    return NULL;
}

static uint64_t id_of(void *tracepoint)
{
    return event_of(tracepoint)->shared.unique_id;
}

static struct xpti_payload *payload_of(void *tracepoint)
{
    return event_of(tracepoint)->shared.payload;
}

/* Two destructors; payload, metadata and event as objects, which only subscribers use; uid64,
 * instance, event_ref and payload_ref. */
static const void *const virtual_functions[] = {nothing, nothing, nothing,  nothing,   nothing,
                                                id_of,   id_of,   event_of, payload_of};

static THREAD_LOCAL void *scope;

EXPORTED void *xptiCreateTracepoint(const char *function, const char *file, uint32_t line,
                                    uint32_t column)
{
    struct xpti_payload payload = {.name = function, .file = file, .line = line, .column = column};
    struct event *event = event_new(location_find(&payload));
    event->tracepoint = virtual_functions;
    return &event->tracepoint;
}

EXPORTED int32_t xptiDeleteTracepoint(void *tracepoint)
{
    if (tracepoint)
        event_release(event_of(tracepoint));
    return XPTI_SUCCESS;
}

EXPORTED void *xptiRegisterTracepointScope(const char *function, const char *file, uint32_t line,
                                           uint32_t column)
{
    return scope = xptiCreateTracepoint(function, file, line, column);
}

EXPORTED void *xptiGetTracepointScopeData(void)
{
    return scope;
}

EXPORTED int32_t xptiSetTracepointScopeData(void *tracepoint)
{
    scope = tracepoint;
    return XPTI_SUCCESS;
}

EXPORTED void xptiUnsetTracepointScopeData(void)
{
    scope = NULL;
}
