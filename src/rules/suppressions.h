/* Findings that the user has accepted, from files of lines such as
 * `memory-leak function=init_* module=libfoo.so`. All zero suppresses nothing. */
#ifndef RULES_SUPPRESSIONS_H
#define RULES_SUPPRESSIONS_H

#include "rules/finding.h"

enum { PATTERN_FUNCTION, PATTERN_FILE, PATTERN_MODULE, PATTERN_CALLER, PATTERN_KINDS };

struct suppression {
    const struct rule *rule;       /* NULL for any */
    char *patterns[PATTERN_KINDS]; /* NULL for any; one frame must match the first three */
};

struct suppressions {
    ARRAY(struct suppression) lines;
};

bool suppressions_load(struct suppressions *suppressions, const char *path, struct error *error);
/* Those of share/default-suppressions.txt. */
void suppressions_load_defaults(struct suppressions *suppressions);
void suppressions_free(struct suppressions *suppressions);
bool suppressions_match(const struct suppressions *suppressions, const struct finding *finding);
/* Writes a line that suppresses this finding. */
void text_suppression(struct text *text, const struct finding *finding);

#endif
