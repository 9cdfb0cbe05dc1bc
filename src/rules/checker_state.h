/* What the checker's parts share: checker.c runs the rules, reports.c folds what they report of one
 * process, and verdict.c folds the processes. Private to this folder. */
#ifndef RULES_CHECKER_STATE_H
#define RULES_CHECKER_STATE_H

#include "rules/call_index.h"
#include "rules/checker.h"

/* A bit for each check that is shown a function's calls. */
struct audience {
    uint64_t before, after, after_failure;
    bool is_known;
};

struct asker {
    const struct schema *schema;
    uint32_t thread;
};

struct process_checks {
    ARRAY(struct check) checks;
    ARRAY(struct audience) audiences; /* by function number */
    struct map findings;              /* by key */
    /* By rule and call: its finding, so that a repeat resolves no stack. */
    struct map repeats;
    /* By thread number: its last failure that a finding explains. */
    struct map explained;
    struct asker asker; /* of the last call that was shown, if that was a question; else zero */
    bool is_imported;
    call_index calls; /* only of an imported trace */
};

struct checker {
    struct observer observer;
    struct checker_options options;
    struct suppressions default_suppressions;
    struct places *places;
    ARRAY(const struct process *) processes; /* in the order of their starts */
    struct map living;                       /* by process: its checks */
    struct map findings;                     /* by key, of the processes that have ended */
    struct map interim;                      /* the same with the others', for a verdict */
    struct map judgements;                   /* by key */
    uint64_t explaining_rules;
    struct verdict verdict;
    const struct call *entering;
    struct faulty_thread faulty;
};

static inline struct process_checks *checks_of(const struct process_model *process)
{
    return process->checks;
}

static inline enum need need_before_end(enum need need)
{
    return need == NEEDS_NORMAL_END ? NEEDS_LIFETIMES : need;
}

/* At each call's entry: what explained an earlier failure may no longer explain the next. */
void reports_see_call(struct process_checks *checks, const struct call *call);

/* Why a rule cannot be right on the process, as far as is known by now; else NULL. */
const char *verdict_lack(const struct process *process, enum need need);
/* Folds in those of a process's findings that are to be shown. */
void verdict_fold(struct map *findings, const struct process_checks *checks);
/* Whether a suppression or the baseline hides it. That is decided once for all its repeats. */
void verdict_judge(struct checker *checker, struct finding *finding);
void verdict_clear(struct verdict *verdict);

#endif
