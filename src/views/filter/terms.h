/* The words of a list such as "clEnqueue*,!*Map*". */
#ifndef VIEWS_FILTER_TERMS_H
#define VIEWS_FILTER_TERMS_H

#include "base/array.h"
#include "base/error.h"

struct filter_term {
    char *word;
    bool is_negated; /* a ! or - stands before it, or before an earlier one */
    bool was_met;    /* the recording has such a thing */
};

typedef ARRAY(struct filter_term) filter_terms;

/* NULL is an empty list. Free the terms either way. */
bool filter_terms_parse(filter_terms *terms, const char *list, struct error *error);
void filter_terms_free(filter_terms *terms);

/* Whether what matches no term is chosen. */
static inline bool filter_terms_take_rest(const filter_terms *terms)
{
    return !terms->count || terms->items[0].is_negated;
}

#endif
