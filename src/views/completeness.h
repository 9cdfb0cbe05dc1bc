/* Whether a recording holds all that happened, and if not, what it lacks. */
#ifndef VIEWS_COMPLETENESS_H
#define VIEWS_COMPLETENESS_H

#include "format/recording.h"
#include "text/text.h"

uint64_t recording_calls(const struct recording *recording);
/* Calls, or notes alone. */
bool recording_has_records(const struct recording *recording);
uint64_t recording_lost_calls(const struct recording *recording);
/* By --max-size. Whole once the recording has been read. */
uint64_t recording_dropped_calls(const struct recording *recording);
/* Calls were left out by the user's choice: outside a window, or by --max-size. That is no fault.
 */
bool recording_has_omissions(const struct recording *recording);
/* A hook failed, calls were lost, or the files are damaged. */
bool recording_has_faults(const struct recording *recording);
/* It has no faults or omissions, and each process's normal end was seen. */
bool recording_is_complete(const struct recording *recording);
/* It has faults, or a launcher's program was killed. A killed child looks like one that left by
 * _exit, as workers do. */
bool recording_is_cut_short(const struct recording *recording);

/* "process 41 was killed by signal 9 (Killed)" */
void text_ending(struct text *out, const struct process *process);
/* A warning line for each fault. */
void text_faults(struct text *out, const struct recording *recording);
/* Starts a line of xputrace's own, such as "xputrace: warning: ". */
void text_begin_message(struct text *out, enum colour colour, const char *label);

/* Its omissions, and what the hooks had to say besides. */
void text_notices(struct text *out, const struct recording *recording);

#endif
