/* What a rule found, with its repeats folded in. The checker owns it. */
#ifndef RULES_FINDING_H
#define RULES_FINDING_H

#include "model/places/places.h"
#include "text/rank_list.h"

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
    const struct place *native_place; /* the same without Python's frames; NULL if it has none */
    char *message;
    char *help; /* may be NULL */
    char *log;  /* a compiler's, as it came; may be NULL */
    ARRAY(struct related) related;

    uint64_t count, bytes, time;
    int64_t first_time;
    const struct process *process; /* of the first repeat */
    rank_list ranks;
    double weight;   /* it is shown once those of its line add up to 1 in a process */
    bool is_warning; /* as reported; such are folded apart from the rule's others */
    bool is_suppressed, is_in_baseline;
    uint64_t fingerprint; /* the same after lines have moved */
};

typedef ARRAY(struct finding *) finding_list;

/* Equal for the repeats of a finding, in any process. */
struct finding_key {
    uint64_t rule, is_warning, place;
};

struct finding_key finding_key(const struct finding *finding);
/* Equal also where only the callers differ. */
struct finding_key finding_line_key(const struct finding *finding);
/* Adds the repeats of one finding to its like in a map by key, or else adds a copy of it. The order
 * of such additions does not matter. */
void finding_fold(struct map *findings, const struct finding *finding);
void finding_free(void *pointer);

#endif
