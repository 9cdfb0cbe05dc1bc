/* A digest is what `summary` and `check` make of one process, as bytes. It comes from a worker or
 * from a cache, and those of all processes add up to what one replay of them all would give. */
#ifndef CLI_READ_DIGEST_H
#define CLI_READ_DIGEST_H

#include "rules/checker.h"
#include "views/summary/merge.h"

/* What a digest is to hold, and the options that have a say in it. */
struct digest_plan {
    bool has_findings, has_summary;
    uint64_t disabled_rules;
    const struct frame_filter *frames;
    const char *apis; /* NULL for all */
    enum split split;
};

/* Makes digests one after another, and reads each module's symbols once. All zero but `plan` is a
 * new one. */
struct digester {
    struct digest_plan plan;
    struct checker *checker;
    struct places *places;
};

/* It reads the process afresh, and leaves this struct of it as it is. */
void digester_make(struct digester *digester, const struct process *process, struct text *out);
void digester_free(struct digester *digester);

/* Whether the findings in a digest of all rules still hold without these. */
bool digest_holds_without(struct span digest, uint64_t disabled_rules);

/* Where digests go; either of the first two may be NULL. */
struct digest_sink {
    struct checker *checker;
    struct summary_merger *merger;
    struct loaded *loaded;
};

/* Also leaves the process as reading it would. */
void digest_merge(struct span digest, struct process *process, struct digest_sink sink);

#endif
