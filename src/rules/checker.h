/* Runs the chosen rules over a replay, on each process by itself, and folds what they report into
 * findings. */
#ifndef RULES_CHECKER_H
#define RULES_CHECKER_H

#include "model/replay.h"
#include "model/saved.h"
#include "rules/baseline.h"
#include "rules/rule.h"
#include "rules/suppressions.h"

/* The checker borrows all of it. */
struct checker_options {
    uint64_t disabled; /* a bit for each row of `rules` */
    const struct frame_filter *frames;
    const struct suppressions *suppressions;
    struct baseline *baseline;
    bool skips_default_suppressions;
};

struct skipped_rule {
    const struct rule *rule;
    char *reason;
};

struct verdict {
    finding_list findings; /* errors and warnings in order of time, then advice by its cost */
    size_t counts[SEVERITIES];
    size_t suppressed, in_baseline;
    ARRAY(struct skipped_rule) skipped;
    uint64_t forgotten_commands;
};

struct checker *checker_new(const struct checker_options *options);
void checker_free(struct checker *checker);
struct observer *checker_observer(struct checker *checker);
/* Of all that was replayed so far. The checker owns it, until the next call. */
const struct verdict *checker_verdict(struct checker *checker);
/* The first thread that had an error at a call's entry. All zero if none had. */
struct faulty_thread {
    int pid, tid;
};
struct faulty_thread checker_faulty_thread(const struct checker *checker);

/* Of the one process that it has checked, before suppressions and the baseline. It then forgets
 * that process, and can check another. Returns the rules that cannot be taken out of what was
 * saved, since another rule would have spoken in their place. */
uint64_t checker_save(struct checker *checker, struct text *out);
/* Takes in what was saved, as if it had checked the loader's process itself. */
void checker_merge(struct checker *checker, struct loader *in);

#endif
