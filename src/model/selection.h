/* Which processes and calls a view shows. All zero chooses everything. */
#ifndef MODEL_SELECTION_H
#define MODEL_SELECTION_H

#include "base/number_set.h"
#include "text/text.h"

/* One for each time that its option was given, with commas between its items. */
typedef ARRAY(const char *) option_lists;

/* Its strings are borrowed. An empty set or array puts no limit. */
struct selection {
    number_set pids, tids, ranks;
    option_lists functions, classes, objects;
    int64_t from, to; /* since the recording began; 0 for no `to` */
    int64_t least_duration;
    bool only_failed;
};

/* Whether it has any filter but pids and ranks, which only choose whole processes. */
static inline bool selection_chooses_calls(const struct selection *selection)
{
    return selection->tids.count || selection->functions.count || selection->classes.count ||
           selection->objects.count || selection->from || selection->to ||
           selection->least_duration || selection->only_failed;
}

static inline bool selection_has_time(const struct selection *selection, int64_t time)
{
    return (!selection->from || time >= selection->from) &&
           (!selection->to || time < selection->to);
}

void selection_free(struct selection *selection);
/* Those filters, as options for a shell. The caller frees it. */
char *selection_words(const struct selection *selection);
/* "0,13,20-29" */
void text_number_set(struct text *text, const number_set *set);

#endif
