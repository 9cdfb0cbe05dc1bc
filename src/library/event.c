/* What an event tells, and the memory that its lookups use. */
#include "library/guard.h"
#include "library/trace.h"

struct lookup {
    const void *(*look_up)(void *subject);
    void *subject;
    const void *found;
};

static void run_lookup(void *context)
{
    struct lookup *lookup = context;
    lookup->found = lookup->look_up(lookup->subject);
}

const void *event_look_up(const struct xputrace_event *event, const void *(*look_up)(void *subject),
                          const void *subject)
{
    struct lookup lookup = {look_up, (void *)subject, NULL};
    if (!event->trace->is_broken && !guard_run(run_lookup, &lookup))
        event->trace->is_broken = true;
    return lookup.found;
}

void *event_keep(struct xputrace_event *event, void *block)
{
    ARRAY_PUSH(event->trace->scratch, block);
    return block;
}

xputrace_event_kind xputrace_event_get_kind(const xputrace_event *event)
{
    return event ? event->kind : XPUTRACE_EVENT_NONE;
}

int64_t xputrace_event_time(const xputrace_event *event)
{
    return event ? event->time : 0;
}

int64_t xputrace_event_duration(const xputrace_event *event)
{
    return event ? event->duration : 0;
}

int xputrace_event_pid(const xputrace_event *event)
{
    return event && event->process ? event->process->control.pid : 0;
}

int xputrace_event_tid(const xputrace_event *event)
{
    return event ? event->tid : 0;
}

uint64_t xputrace_event_sequence(const xputrace_event *event)
{
    return event ? event->sequence : 0;
}

unsigned xputrace_event_depth(const xputrace_event *event)
{
    return event && event->call ? event->call->depth : 0;
}

bool xputrace_event_is_beneath(const xputrace_event *event)
{
    return event && event->call && event->call->is_beneath;
}

const char *xputrace_event_api(const xputrace_event *event)
{
    return event && event->origin.function ? event->origin.function->schema->api : NULL;
}

const char *xputrace_event_name(const xputrace_event *event)
{
    return event ? event->name : NULL;
}

bool xputrace_event_returned(const xputrace_event *event)
{
    return event && event->kind == XPUTRACE_EVENT_CALL_END && event->call->has_returned;
}

bool xputrace_event_failed(const xputrace_event *event)
{
    return xputrace_event_returned(event) && event->call->failed;
}

const xputrace_object *xputrace_event_kernel(const xputrace_event *event)
{
    return event && event->action ? event_object(event, event->action->kernel) : NULL;
}

const xputrace_object *xputrace_event_queue(const xputrace_event *event)
{
    if (event && event->execution)
        return event_object(event, event->execution->queue);
    return event && event->action ? event_object(event, event->action->queue) : NULL;
}

uint64_t xputrace_event_bytes(const xputrace_event *event)
{
    if (!event || !event->action)
        return event && event->execution ? event->execution->bytes : 0;
    uint64_t bytes = action_filled_bytes(event->action);
    ARRAY_EACH(work, event->action->work)
        bytes += work->bytes;
    return bytes;
}
