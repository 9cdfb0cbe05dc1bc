/* A call as the log words it: its name, its arguments and its result. */
#ifndef VIEWS_LOG_CALLS_H
#define VIEWS_LOG_CALLS_H

#include "base/number_map.h"
#include "views/view.h"

/* All zero but `options` is a new one. */
struct call_printer {
    const struct view_options *options;
    struct number_map wordings; /* by function */
};

/* `clFlush(queue#1) = CL_SUCCESS  <40ns>` */
void log_call(struct call_printer *calls, const struct action *action);
/* The outputs and the result of one that was shown while it ran. */
void log_resumed_call(struct call_printer *calls, const struct action *action);
/* Leaves it as new. It holds objects, so this is due at the end of each process. */
void call_printer_clear(struct call_printer *calls);

#endif
