/* The SYCL runtime's stream: queues, graph nodes and edges, tasks, waits and diagnostics. */
#ifndef RECORDER_XPTI_SYCL_STREAM_H
#define RECORDER_XPTI_SYCL_STREAM_H

#include <stddef.h>

#include "recorder/xpti/events.h"

void sycl_stream_start(void);
/* An item of metadata comes in two calls: its value, then its event and name. It is held until
 * that event's next notification. */
void sycl_stream_value(const void *bytes, size_t size, enum xpti_value_type type);
void sycl_stream_metadata(const struct event *event, const char *name);
/* The queue of the event that this thread is describing. */
void sycl_stream_queue(uint64_t queue_id);
void sycl_stream_notify(enum xpti_trace_type type, struct event *event, uint64_t instance,
                        const void *data);

#endif
