/* Tells which functions a list of shell patterns chooses, for --function. All zero chooses all. */
#ifndef VIEWS_FILTER_PATTERNS_H
#define VIEWS_FILTER_PATTERNS_H

#include "base/number_map.h"
#include "format/process.h"
#include "text/text.h"
#include "views/filter/terms.h"

struct patterns {
    filter_terms terms;
    struct number_map answers; /* by function */
    struct map schemas;        /* of the processes that have ended */
};

bool patterns_choose(struct patterns *patterns, const struct function *function);
/* A pattern is also met by a function that the process could have called. */
void patterns_process_end(struct patterns *patterns, const struct process *process);
void text_unmet_pattern(struct text *text, const struct patterns *patterns, const char *pattern);
void patterns_free(struct patterns *patterns);

#endif
