/* How the SYCL hook gets into a program: as XPTI's dispatcher, which costs least, or as a
 * subscriber under Intel's framework. */
#ifndef CLI_LAUNCH_XPTI_ROUTE_H
#define CLI_LAUNCH_XPTI_ROUTE_H

#include <stdbool.h>

#define XPTI_DISPATCHER "XPTI_FRAMEWORK_DISPATCHER"
#define XPTI_SUBSCRIBERS "XPTI_SUBSCRIBERS"
#define XPTI_SWITCH "XPTI_TRACE_ENABLE"
#define XPTI_FRAMEWORK "libxptifw.so"

/* Whether the user's variables name subscribers or Intel's framework, and do not switch it off. */
bool xpti_user_has_framework(void);
/* Whether this Unified Runtime library looks up a dispatcher function that the recorder lacks. It
 * would then drop the recorder without a word. */
bool xpti_asks_for_more(const char *library, const char *recorder);

#endif
