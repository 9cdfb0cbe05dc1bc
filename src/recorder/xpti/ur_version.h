/* Tells which Unified Runtime is loaded. Releases that differ in their signatures claim one
 * version number, and decoding by the wrong ones would read past a call's arguments. So a release
 * is known by the exact set of functions that it exports. */
#ifndef RECORDER_XPTI_UR_VERSION_H
#define RECORDER_XPTI_UR_VERSION_H

#include "ur_hooks.h"

/* `address` lies in the runtime's library. NULL if no description fits. */
const struct callback_version *ur_version_find(const void *address);

#endif
