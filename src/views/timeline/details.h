/* What a viewer shows of a slice or a finding when it is chosen: pairs of a name and a safe text,
 * with values as the log has them. All zero is an empty list, and it can be used again. */
#ifndef VIEWS_TIMELINE_DETAILS_H
#define VIEWS_TIMELINE_DETAILS_H

#include "views/memo.h"
#include "views/timeline/timeline.h"

struct detail {
    const char *name; /* lasts as long as the recording */
    size_t start;     /* of its value in `values`, where a NUL ends it */
};

struct details {
    ARRAY(struct detail) list;
    struct text values;
    struct number_map places; /* as text, by their addresses */
};

/* `place` may be NULL. */
void details_of_slice(struct details *details, const struct slice *slice,
                      const struct place *place);
void details_of_finding(struct details *details, const struct finding *finding);
void details_free(struct details *details);

/* It is padded as text_json_inside needs. */
static inline char *detail_value(const struct details *details, const struct detail *detail)
{
    return details->values.data + detail->start;
}

#endif
