/* The ways to write what `check` found. */
#ifndef VIEWS_FINDINGS_FINDINGS_H
#define VIEWS_FINDINGS_FINDINGS_H

#include "rules/checker.h"

/* How much of a verdict is shown as text; 0 is no limit. */
struct text_limits {
    size_t lines; /* findings take one line each, or none, to fit; but the first is whole */
    size_t advice;
    uint64_t least_cost; /* of advice, in nanoseconds */
    bool is_verbose;     /* findings at one line are not merged */
};

/* The findings, then a line that counts them. */
void findings_write_text(struct text *out, const struct verdict *verdict,
                         struct text_limits limits);
void findings_write_json(struct text *out, const struct verdict *verdict,
                         const struct recording *recording);
void findings_write_sarif(struct text *out, const struct verdict *verdict,
                          const struct recording *recording);
/* A suppression file that hides them all. */
void findings_write_suppressions(struct text *out, const struct verdict *verdict);

size_t lines_in(const struct text *text);

/* The message, and what to do if the finding has no place for want of a stack. The caller frees. */
char *finding_message(const struct finding *finding);

#endif
