/* Findings that differ only in their callers, as when a wrapper makes every copy. Text shows each
 * such group as one. */
#ifndef VIEWS_FINDINGS_GROUPS_H
#define VIEWS_FINDINGS_GROUPS_H

#include "rules/checker.h"

struct finding_group {
    finding_list members; /* the verdict's, in its order; never empty */
    uint64_t count, bytes, time;
    rank_list ranks;
    size_t position; /* of its first member in the verdict */
};

typedef ARRAY(struct finding_group) group_list;

/* In the verdict's order, but advice by what each group cost. Without `merges`, one each. */
group_list groups_of(const struct verdict *verdict, bool merges);
void groups_free(group_list *groups);

static inline const struct finding *group_first(const struct finding_group *group)
{
    return group->members.items[0];
}

#endif
