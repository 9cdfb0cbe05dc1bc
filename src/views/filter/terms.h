/* The words of lists such as "clEnqueue*,!*Map*". */
#ifndef VIEWS_FILTER_TERMS_H
#define VIEWS_FILTER_TERMS_H

#include "model/selection.h"

struct filter_term {
    char *word;
    bool is_negated; /* a ! or - stands before it, or before an earlier one of its list */
    bool was_met;    /* the recording has such a thing */
};

typedef ARRAY(struct filter_term) filter_terms;

/* Free the terms either way. */
bool filter_terms_parse(filter_terms *terms, const option_lists *lists, struct error *error);
void filter_terms_free(filter_terms *terms);
/* Whether what matches no term is chosen: it is if they only leave things out. */
bool filter_terms_take_rest(const filter_terms *terms);

#endif
