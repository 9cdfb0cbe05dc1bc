/* Stores the programs and libraries that stacks pass through, so that addresses can become source
 * lines later. */
#ifndef RECORDER_MODULES_H
#define RECORDER_MODULES_H

#include <stddef.h>
#include <stdint.h>

/* For a stack of this thread's, so that none can be unloaded meanwhile. Without the process's lock.
 */
void modules_note(const uint64_t *addresses, size_t count);

#endif
