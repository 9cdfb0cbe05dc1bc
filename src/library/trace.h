/* What the opaque types of xputrace.h are, for the files that implement it. */
#ifndef LIBRARY_TRACE_H
#define LIBRARY_TRACE_H

#include "library/kernels.h"
#include "library/recorder.h"
#include "model/executions.h"
#include "model/places/places.h"
#include "model/replay.h"
#include "xputrace.h"

struct xputrace_trace {
    struct observer observer;
    struct recorder recorder;
    struct recording *recording;
    bool follows, was_walked;
    bool is_stopped; /* the callback wants no more */
    bool is_broken;  /* memory ran out */
    bool is_complete;
    char *warnings;

    xputrace_callback *callback;
    void *data;
    int64_t now; /* the latest time that was told */
    struct executions executions;
    struct kernels kernels;
    struct frame_filter *filter; /* made with `places`, for the first location that is asked for */
    struct places *places;
    ARRAY(void *) scratch; /* what lookups have allocated for the present event */
};

struct xputrace_event {
    struct xputrace_trace *trace;
    xputrace_event_kind kind;
    int64_t time, duration;
    struct process *process;
    int32_t tid;
    uint64_t sequence;
    struct origin origin;
    const char *name;
    const struct action *action;       /* of a call or a note */
    const struct call *call;           /* the action's, as much of it as the event shows */
    const struct execution *execution; /* of a device's work */
    struct xputrace_value *arguments;  /* once they were asked for */
    size_t items;                      /* values made so far */
};

struct xputrace_object {
    struct xputrace_event *event;
    struct object *object;
};

/* Runs a lookup that allocates. If memory runs out it gives NULL, and the walk fails when the
 * callback has returned, so that nothing jumps over the host's frames. */
const void *event_look_up(const struct xputrace_event *event, const void *(*look_up)(void *subject),
                          const void *subject);
/* Takes over a block, and frees it when the callback has returned. */
void *event_keep(struct xputrace_event *event, void *block);

/* NULL for NULL. */
const struct xputrace_object *event_object(const struct xputrace_event *event,
                                           struct object *object);
/* NULL if the call has neither a stack nor a site. */
const struct place *event_place(const struct xputrace_event *event, struct origin origin);

#endif
