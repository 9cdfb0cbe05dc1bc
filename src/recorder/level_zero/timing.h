/* Device times. A command tells when it ran through the event that it signals, if that event's pool
 * has kernel timestamps. So the program's pools are given them (events.c), a command that signals
 * nothing is lent an event (lists.c), and each event is read once it is seen to be signalled
 * (measurements.c). Nothing ever waits, and no command is added.
 *
 * All that is declared here is used between timing_lock and timing_unlock. */
#ifndef RECORDER_LEVEL_ZERO_TIMING_H
#define RECORDER_LEVEL_ZERO_TIMING_H

#include <sys/queue.h>

#include "recorder/level_zero/loader.h"

/* registry.c: what the hook knows of the living objects of one kind, by handle. */

struct registry {
    size_t size; /* of an object, whose first field is its handle */
    struct set objects;
};

/* False, with no lock taken, if device times are not wanted. */
bool timing_lock(void);
void timing_unlock(void);
/* Zeroed, and never freed. NULL without memory. */
void *timing_allocate(size_t size);

void *registry_find(const struct registry *registry, uint64_t handle);
/* Zeroed but for its handle; NULL without memory. Only the same handle gets its place again. */
void *registry_add(struct registry *registry, uint64_t handle);
void registry_remove(void *object);

/* clock.c */

struct device_clock {
    uint64_t device;
    uint64_t ticks_per_second; /* 0 if the device cannot be timed */
    uint64_t mask;             /* of the bits that count */
    struct clock_pair matched;
};

/* NULL if the device cannot be timed. */
struct device_clock *device_clock_of(uint64_t device);
struct clock_pair device_clock_now(struct device_clock *clock);
/* Gives CLOCK_MONOTONIC times to work that was submitted at that moment. */
void device_clock_convert(const struct device_clock *clock, struct clock_pair submitted,
                          const struct ze_timestamps *ticks, uint64_t *begin, uint64_t *end);

/* work.c */

/* Which piece of an executed list a time belongs to. */
struct piece {
    uint32_t name, direction;
    uint64_t size;
};

/* Of the command that a level_zero_see_* function has left in `local`. */
bool work_is_timed(const uint64_t *local);
struct piece work_piece(const uint64_t *local, uint64_t context);

/* events.c */

struct measurement {
    struct list *queue; /* NULL unless a time is awaited */
    TAILQ_ENTRY(event) in_queue;
    uint32_t thread;
    uint64_t call;
    struct piece piece;
    struct clock_pair submitted;
    bool was_signalled; /* before the command, with `old_start` */
    uint64_t old_start;
};

/* One that has timestamps. */
struct event {
    uint64_t handle, context, pool;
    struct measurement measurement;

    /* Of the hook's own events. */
    bool is_own;
    bool is_spoilt;            /* it may be signalled at any time, so it is not used again */
    const struct list *keeper; /* the regular list that signals it at each run */
    SLIST_ENTRY(event) in_context, in_spares;
};

bool context_is_timed(uint64_t handle);
/* Destroys the hook's own events in it. */
void context_end(uint64_t handle);
void pool_end(uint64_t handle);
struct event *event_find(uint64_t handle);
/* An unsignalled event of the hook's own, or NULL. */
struct event *event_borrow(uint64_t context);
void event_give_back(struct event *event);

/* lists.c */

/* A command list or a command queue. */
struct list {
    uint64_t handle, context;
    struct device_clock *clock; /* NULL if its commands are not timed */
    bool is_regular;
    STAILQ_HEAD(steps, step) steps; /* of a regular list */
    TAILQ_HEAD(, event) awaited;    /* of any other, the oldest first */
    LIST_ENTRY(list) in_busy;
};

/* measurements.c */

/* For the call that this thread is about to record. */
void measurement_start(struct event *event, struct list *queue, struct piece piece);
/* The call was refused, so its command will not run. */
void measurement_cancel(struct event *event);
/* Before the event is put to another use: notes its time now, or never. */
void measurement_settle(struct event *event);
/* Notes the times of the queue's oldest commands, as far as they have run. */
void measurements_collect(struct list *queue);

#endif
