/* The rest of xputrace ends the process when memory runs out, which a library must not do. Here
 * base/memory.h has another implementation, which abandons the work in hand. */
#ifndef LIBRARY_GUARD_H
#define LIBRARY_GUARD_H

#include "base/error.h"

/* Runs `work`, or is false if memory ran out. What it was changing may then be half changed, and
 * must be neither used nor freed. Whatever allocates must run in one. They nest. */
bool guard_run(void (*work)(void *context), void *context);

/* The calling thread's, which xputrace_error shows. */
struct error *guard_error(void);

#endif
