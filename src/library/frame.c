/* Locations and stacks. An xputrace_frame is a struct frame of the trace's places. */
#include "library/trace.h"

struct search {
    const struct xputrace_event *event;
    struct origin origin;
};

static const void *find_place(void *subject)
{
    const struct search *search = subject;
    struct xputrace_trace *trace = search->event->trace;
    if (!trace->places)
        trace->places = places_new(trace->filter = frame_filter_new());
    return places_find(trace->places, search->event->process, search->origin.stack,
                       search->origin.site);
}

const struct place *event_place(const struct xputrace_event *event, struct origin origin)
{
    return origin.stack || origin.site
               ? event_look_up(event, find_place, &(struct search){event, origin})
               : NULL;
}

const xputrace_frame *xputrace_event_location(const xputrace_event *event)
{
    const struct place *place = event ? event_place(event, event->origin) : NULL;
    return place ? (const xputrace_frame *)place->location : NULL;
}

const xputrace_frame *xputrace_event_frame(const xputrace_event *event, size_t index)
{
    const struct place *place = event ? event_place(event, event->origin) : NULL;
    return place && index < place->frames.count
               ? (const xputrace_frame *)&place->frames.items[index]
               : NULL;
}

static const struct frame *frame_of(const xputrace_frame *frame)
{
    static const struct frame nowhere;
    return frame ? (const struct frame *)frame : &nowhere;
}

const char *xputrace_frame_file(const xputrace_frame *frame)
{
    return frame_of(frame)->file;
}

unsigned xputrace_frame_line(const xputrace_frame *frame)
{
    return frame_of(frame)->line;
}

const char *xputrace_frame_function(const xputrace_frame *frame)
{
    return frame_of(frame)->function;
}

const char *xputrace_frame_module(const xputrace_frame *frame)
{
    return frame_of(frame)->module_path;
}

uint64_t xputrace_frame_offset(const xputrace_frame *frame)
{
    return frame_of(frame)->offset;
}
