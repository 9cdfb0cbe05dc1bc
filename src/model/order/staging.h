/* How long the host waits in a copy or a fill, where that depends on the kinds of its memory. */
#ifndef MODEL_ORDER_STAGING_H
#define MODEL_ORDER_STAGING_H

#include "model/action.h"

enum host_wait {
    HOST_GOES_ON,
    HOST_MAY_WAIT,
    HOST_AWAITS_EARLIER, /* all that the command follows, but not the command itself */
    HOST_AWAITS_COMMAND,
};

enum host_wait staging_wait(const struct action *action, const struct effect *enqueues);

#endif
