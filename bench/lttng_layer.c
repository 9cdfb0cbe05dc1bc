/* An entry and an exit tracepoint round each call, as tracers that are built on LTTng-UST have. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"

#include <stdlib.h>

#include "layer.h"

static inline uint64_t before(uint32_t function, const void *object, uint64_t argument)
{
    /* Without a session a tracepoint costs nothing, and the figure would be a lie. */
    if (!lttng_ust_tracepoint_enabled(bench, entry))
        abort();
    lttng_ust_do_tracepoint(bench, entry, function, (uintptr_t)object, argument);
    return 0;
}

static inline void after(uint32_t function, const void *object, uint64_t argument, uint64_t begin,
                         cl_int status)
{
    (void)function, (void)object, (void)argument, (void)begin;
    lttng_ust_tracepoint(bench, exit, status);
}
