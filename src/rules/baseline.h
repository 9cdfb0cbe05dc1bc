/* The findings of an earlier run, from its `check --format json`. All zero is an empty one. */
#ifndef RULES_BASELINE_H
#define RULES_BASELINE_H

#include "rules/finding.h"

struct baseline {
    struct map counts; /* by fingerprint: how many findings had it, as a size_t */
};

bool baseline_load(struct baseline *baseline, const char *path, struct error *error);
void baseline_free(struct baseline *baseline);
/* Whether the finding is an old one. Each old one answers for one, so a second leak in the same
 * function is new. */
bool baseline_take(struct baseline *baseline, const struct finding *finding);

#endif
