/* The tracepoints of lttng_layer.c. LTTng reads this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_events.h"

#if !defined(BENCH_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(bench, entry,
    LTTNG_UST_TP_ARGS(uint32_t, function, uint64_t, object, uint64_t, argument),
    LTTNG_UST_TP_FIELDS(
        lttng_ust_field_integer(uint32_t, function, function)
        lttng_ust_field_integer(uint64_t, object, object)
        lttng_ust_field_integer(uint64_t, argument, argument)))

LTTNG_UST_TRACEPOINT_EVENT(bench, exit,
    LTTNG_UST_TP_ARGS(int32_t, status),
    LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int32_t, status, status)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
