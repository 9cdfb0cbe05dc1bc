/* What a rule found, with its repeats folded in. The checker owns it. */
#ifndef RULES_FINDING_H
#define RULES_FINDING_H

#include "model/places.h"
#include "text/text.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_ADVICE, SEVERITIES };

extern const char *const severity_names[SEVERITIES];

/* Another call that the finding is about, such as the one that freed the memory. */
struct related {
    const char *role;
    const struct function *function;
    const struct place *place;
    char *detail; /* may be NULL */
};

/* Its texts are safe for a terminal, and tell of the first repeat. */
struct finding {
    const struct rule *rule;
    enum severity severity;
    const struct function *function;
    const struct place *place;
    char *message;
    char *help; /* may be NULL */
    char *log;  /* a compiler's, as it came; may be NULL */
    ARRAY(struct related) related;

    uint64_t count, bytes, time;
    int64_t first_time;
    double weight; /* it is shown once this reaches 1 */
    const struct process *last_process;
    bool is_suppressed, is_in_baseline;
    uint64_t fingerprint; /* the same after lines have moved */
};

typedef ARRAY(struct finding *) finding_list;

#endif
