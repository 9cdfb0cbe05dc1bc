#include "views/findings/groups.h"

#include "base/hash.h"

static uint64_t hash_of_lines(const struct finding *finding)
{
    struct finding_key key = finding_line_key(finding);
    uint64_t hash = hash_bytes(finding->severity, &key, sizeof key);
    ARRAY_EACH(related, finding->related)
        hash = hash_mix(hash, place_line_hash(related->place));
    return hash;
}

static void add_member(struct finding_group *group, struct finding *finding)
{
    ARRAY_PUSH(group->members, finding);
    group->count += finding->count;
    group->bytes += finding->bytes;
    group->time += finding->time;
    ARRAY_EACH(rank, finding->ranks)
        rank_list_add(&group->ranks, *rank);
}

static int compare_groups(const void *first, const void *second)
{
    const struct finding_group *a = first, *b = second;
    bool are_advice =
        group_first(a)->severity == SEVERITY_ADVICE && group_first(b)->severity == SEVERITY_ADVICE;
    return are_advice && a->time != b->time ? COMPARE(b->time, a->time)
                                            : COMPARE(a->position, b->position);
}

group_list groups_of(const struct verdict *verdict, bool merges)
{
    struct map by_lines = {0};
    for (size_t i = 0; i < verdict->findings.count; i++) {
        struct finding *finding = verdict->findings.items[i];
        /* Each failed build has a log of its own to show. */
        void **slot =
            map_slot_number(&by_lines, merges && !finding->log ? hash_of_lines(finding) : i);
        if (!*slot)
            *slot =
                memory_copy(&(struct finding_group){.position = i}, sizeof(struct finding_group));
        add_member(*slot, finding);
    }
    group_list groups = {0};
    const struct finding_group *group;
    MAP_EACH(group, &by_lines)
        ARRAY_PUSH(groups, *group);
    map_clear(&by_lines, free);
    ARRAY_SORT(groups, compare_groups);
    return groups;
}

void groups_free(group_list *groups)
{
    ARRAY_EACH(group, *groups) {
        ARRAY_FREE(group->members);
        ARRAY_FREE(group->ranks);
    }
    ARRAY_FREE(*groups);
}
