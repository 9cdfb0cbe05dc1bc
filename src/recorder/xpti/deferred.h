/* SYCL holds back a command that waits for the host, and enqueues it from whichever call or thread
 * comes by later. This gives its Unified Runtime calls the stack and location of its submission. */
#ifndef RECORDER_XPTI_DEFERRED_H
#define RECORDER_XPTI_DEFERRED_H

#include "recorder/xpti/events.h"

/* The host has a node in the graph. Until then nothing is held back, and nothing is done here. */
void deferred_expect(void);
/* The thread has gone on to another call of the program's. */
void deferred_new_errand(void);
/* Right before the node's note, which gets the stack too. */
void deferred_node_create(const struct event *event, uint64_t instance, const char *label);
void deferred_task_begin(const struct event *event, uint64_t instance);
void deferred_task_end(void);

/* The location for a call of this thread, to which the runtime gave `given`. */
struct location *deferred_location(struct location *given);
/* Right before a call's exit is recorded, whose stack takes the place of its entry's. */
void deferred_record_stack(const char *function);

#endif
