/* Watches the event of each command, and notes its times once it is complete. Nothing here waits or
 * flushes: events are looked at after the program's own waits, and now and then as it enqueues.
 *
 * The hook takes no reference beside the program's, so counts are as untraced. It owns the event
 * that it asked for where the program wanted none, and takes over the last reference of one that
 * the program releases too soon. */
#ifndef RECORDER_OPENCL_TIMING_H
#define RECORDER_OPENCL_TIMING_H

#include "recorder/hooks.h"

/* Before a queue is made. False, with a notice, if there can be no device times. */
bool opencl_start_timing(void);

/* hooks.api places these. */
void opencl_want_event(uint64_t *local, uint64_t queue, uint64_t *event);
struct record opencl_stamp_entry(struct record record, uint64_t *local);
void opencl_stamp_return(uint64_t *local);
void opencl_watch_event(const uint64_t *local, uint32_t status, uint64_t queue, uint64_t event,
                        uint64_t is_blocking);
void opencl_finished_queue(uint64_t queue);
void opencl_awaited_events(uint32_t status, uint64_t count, uint64_t events);
void opencl_polled_event(uint32_t status, uint64_t event, uint64_t name, uint64_t value);
void opencl_retained_event(uint32_t status, uint64_t event);
void opencl_releasing_event(uint64_t event);
void opencl_retained_queue(uint32_t status, uint64_t queue);
void opencl_releasing_queue(uint64_t queue);
void opencl_counting_references(uint64_t name);

#endif
