/* The findings of an earlier run, from its `check --format json`. All zero is an empty one. */
#ifndef RULES_BASELINE_H
#define RULES_BASELINE_H

#include "rules/finding.h"

struct baseline {
    struct map lines; /* by fingerprint: the hashes of those findings' source lines */
};

bool baseline_load(struct baseline *baseline, const char *path, struct error *error);
void baseline_free(struct baseline *baseline);
/* Of the text of its source line, without blanks and up to any comment; 0 if that is not known. */
uint64_t baseline_source_hash(const struct finding *finding);
/* Whether the finding is an old one. Each old one answers for one, so a second leak in the same
 * function is new. */
bool baseline_take(struct baseline *baseline, const struct finding *finding);

#endif
