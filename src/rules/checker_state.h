/* What the checker's two halves share: checker.c runs the rules, and reports.c folds what they
 * report. Private to this folder. */
#ifndef RULES_CHECKER_STATE_H
#define RULES_CHECKER_STATE_H

#include "rules/checker.h"

/* A bit for each check that is shown a function's calls. */
struct audience {
    uint64_t before, after;
    bool is_known;
};

struct process_checks {
    ARRAY(struct check) checks;
    ARRAY(struct audience) audiences; /* by function number */
    /* By rule and call: its finding, so that a repeat resolves no stack. */
    struct map repeats;
    /* By thread number: its last failure that a finding explains. */
    struct map explained;
};

struct checker {
    struct observer observer;
    struct checker_options options;
    struct suppressions default_suppressions;
    struct places *places;
    struct map findings; /* by rule and place */
    struct verdict verdict;
    const struct call *entering;
    struct faulty_thread faulty;
};

static inline struct process_checks *checks_of(const struct process_model *process)
{
    return process->checks;
}

/* At each call's entry: what explained an earlier failure may no longer explain the next. */
void reports_see_call(struct process_checks *checks, const struct call *call);

#endif
