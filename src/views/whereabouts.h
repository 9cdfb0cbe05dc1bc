/* What tells a process from the others of a job, where pids alone do not. */
#ifndef VIEWS_WHEREABOUTS_H
#define VIEWS_WHEREABOUTS_H

#include "format/recording.h"
#include "text/text.h"

/* Whether it has a rank, or the recording has several hosts. */
bool process_has_whereabouts(const struct process *process);
/* `rank 3`, or without one `host node7`. It is safe for a terminal. */
void text_whereabouts(struct text *text, const struct process *process);

#endif
