/* A rule watches the model's actions and reports findings. Each is one file, and a row in rules.c.
 * Rules see only the model, never an API's names. */
#ifndef RULES_RULE_H
#define RULES_RULE_H

#include "model/action.h"
#include "model/names.h"
#include "rules/finding.h"
#include "text/escape.h"
#include "text/numbers.h"

/* What a rule cannot be right without. Where it is missing, the rule is skipped. */
enum need {
    NEEDS_NOTHING,
    NEEDS_LIFETIMES,  /* every call that creates, retains, releases or frees */
    NEEDS_NORMAL_END, /* those, and an end at which the program could clean up */
    NEEDS_EVERY_CALL,
};

/* One rule at work on one process. */
struct check {
    struct checker *checker;
    const struct rule *rule;
    struct process_model *process;
    void *state; /* `state_size` bytes, zero at first */
    size_t row;  /* of `rules` */
};

struct rule {
    const char *id;
    enum severity severity;
    const char *summary, *explanation, *wrong, *right;
    enum need needs;
    const char *lack_of_imports; /* what it would need of an .atp file; NULL if nothing */

    uint64_t verbs;          /* it is shown only calls with one of these; 0 for all */
    bool sees_only_failures; /* in `after` */
    size_t state_size;
    /* Any may be NULL. Calls that a higher API made are not shown. Nor is a question (`probes`, or
     * no verb at all) that follows another of its thread, succeeds, and is given no released
     * object. */
    void (*before)(struct check *check, const struct action *action);
    void (*after)(struct check *check, const struct action *action);
    void (*at_end)(struct check *check);
};

extern const struct rule *const rules[];
extern const size_t rule_count;

/* In any letter case. The error names the nearest id. */
const struct rule *rule_find(const char *id, struct error *error);
/* A bit for each row whose id is in the list, which has commas between. */
uint64_t rules_named(const char *ids);

struct report {
    struct origin origin;
    bool is_warning;        /* for a rule that is otherwise an error */
    bool repeats_are_error; /* a warning, unless one process has several */
    bool is_for_user;       /* though a runtime made the call */
    uint64_t bytes, time;
    double weight; /* what it adds towards being shown; 0 stands for 1 */
};

/* Counts one occurrence. Returns NULL for a repeat; else the rule goes on to describe the new
 * finding, and ends with finding_say. */
struct finding *check_report(struct check *check, struct report report);
/* check_report for a fault of this call. It also stands for the call's failure, so that a fault is
 * told once. */
struct finding *check_fault(struct check *check, const struct action *action);
/* Whether a finding already tells why this call, or this diagnostic, failed. */
bool check_is_explained(const struct check *check, const struct action *action);

const struct place *check_place(const struct check *check, struct origin origin);

/* Takes over the text. */
void finding_say(struct finding *finding, struct text *message);
/* Does nothing if `origin` has no call. Takes over `detail`, which may be NULL. */
void finding_relate(struct check *check, struct finding *finding, const char *role,
                    struct origin origin, struct text *detail);

#endif
