/* The observer that applies a selection's filters. It stands before all others, and sets
 * `is_left_out` in the calls that were not chosen. The model and the rules still take in every
 * call, so that names, numbers and findings stay true. Without a filter there is no sieve. */
#ifndef VIEWS_FILTER_SIEVE_H
#define VIEWS_FILTER_SIEVE_H

#include "model/replay.h"
#include "model/selection.h"
#include "text/text.h"

struct sieve;

/* Borrows the selection. NULL if one of its lists cannot be read. */
struct sieve *sieve_new(const struct selection *selection, struct error *error);
void sieve_free(struct sieve *sieve);
/* For its one replay, of this recording, whose `chosen_calls` it counts. */
struct observer *sieve_observer(struct sieve *sieve, struct recording *recording);
/* Afterwards, while the recording is open: lines that tell what it chose. False if that is nothing
 * because it names what is not there. */
bool sieve_explain(const struct sieve *sieve, struct text *out, struct error *error);
/* "--failed chose 12 of 1,234 calls" */
void text_choice(struct text *out, const struct recording *recording);

#endif
