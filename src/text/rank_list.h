/* A set of a job's ranks. All zero is an empty one; ARRAY_FREE frees it. */
#ifndef TEXT_RANK_LIST_H
#define TEXT_RANK_LIST_H

#include "base/array.h"
#include "text/text.h"

typedef ARRAY(int) rank_list; /* rising */

/* A negative rank, as outside a job, is left out. */
void rank_list_add(rank_list *ranks, int rank);
/* "rank 3", or "ranks 0-12, 14". A long list ends in "and 480 more". */
void text_ranks(struct text *out, const rank_list *ranks);
/* "[0, 1, 14]" */
void text_ranks_json(struct text *out, const rank_list *ranks);

#endif
