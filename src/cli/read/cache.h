/* Each rank of a job leaves the digests of its processes in their folders as it ends. Such a cache
 * is disposable: it is used only by the build that made it, and for the files as they were then. */
#ifndef CLI_READ_CACHE_H
#define CLI_READ_CACHE_H

#include "cli/read/digest.h"

#define CACHE_FILE "cache"

/* For a recording that has one launch, which has ended and whose files are final. It does nothing
 * outside a job of several ranks, and never fails. */
void cache_leave(const struct recording *own, const struct frame_filter *frames);
bool cache_exists(const struct process *process);
/* Adds the process's digest to `out`, if there is one that serves the plan. */
bool cache_read(const struct process *process, const struct digest_plan *plan, struct text *out);

#endif
