/* The events and source locations that the runtimes ask a dispatcher for. They keep the pointers
 * as long as they like and rarely release one, so none is ever freed: a location is made once, and
 * events are used again in turn. */
#ifndef RECORDER_XPTI_EVENTS_H
#define RECORDER_XPTI_EVENTS_H

#include <stdbool.h>

#include "recorder/xpti/xpti.h"

struct event {
    struct xpti_event shared;      /* what the runtime sees */
    const void *const *tracepoint; /* the same event as a C++ object: see tracepoints.c */
    struct location *location;     /* NULL where the runtime gave none */
    uint64_t queue_id;
    uint8_t spared_turns;
};

struct location {
    struct xpti_payload payload;
    struct event call_event; /* for every Unified Runtime call made from here */
    uint32_t site;
    uint32_t site_owner; /* the identity of the process whose table has that number */
};

/* NULL if the payload has no place in the source. */
struct location *location_find(const struct xpti_payload *payload);
/* The same where the payload's strings are literals of the program, as a call's are. */
struct location *location_of_call(const struct xpti_payload *payload);
/* Gives the next record this location, unless it is NULL. Returns its site, or 0. */
uint32_t location_record(struct location *location);

/* An event with a number of its own. Never NULL. */
struct event *event_new(struct location *location);
/* One that is shared by all calls from this location. */
struct event *event_of_call(struct location *location);
/* Keeps the event's number until event_release. */
void event_keep(struct event *event);
void event_release(struct event *event);
/* Keeps a node's number longer, since later edges may name it too. */
void event_spare(uint64_t unique_id);

#endif
