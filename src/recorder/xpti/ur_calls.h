/* The stream of Unified Runtime calls. */
#ifndef RECORDER_XPTI_UR_CALLS_H
#define RECORDER_XPTI_UR_CALLS_H

#include "recorder/xpti/events.h"

/* `loader` is an address inside the runtime, by which its version is found. */
void ur_calls_start(const void *loader, uint32_t major, uint32_t minor);
void ur_calls_begin(const struct xpti_call *call, struct location *location);
void ur_calls_end(const struct xpti_call *call);

#endif
