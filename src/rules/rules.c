/* The table of rules. */
#include <strings.h>

#include "base/list.h"
#include "base/nearest.h"
#include "rules/rule.h"

// clang-format off
#define RULES(X) \
    X(memory_leak) \
    X(object_leak) \
    X(double_free) \
    X(invalid_free) \
    X(use_after_free) \
    X(out_of_bounds) \
    X(null_pointer) \
    X(wrong_memory) \
    X(overlapping_copy) \
    X(free_while_in_use) \
    X(race) \
    X(possible_race) \
    X(unset_kernel_arg) \
    X(failed_call) \
    X(missing_unmap) \
    X(runtime_diagnostic) \
    X(redundant_sync) \
    X(blocking_transfer) \
    X(small_transfers) \
    X(redundant_transfer) \
    X(pageable_transfer) \
    X(alloc_churn) \
    X(repeated_build) \
    X(work_size) \
    X(slow_memory) \
    X(deprecated_call)
// clang-format on

#define DECLARE(name) extern const struct rule rule_##name;
RULES(DECLARE)

#define ADDRESS(name) &rule_##name,
const struct rule *const rules[] = {RULES(ADDRESS)};
const size_t rule_count = COUNT_OF(rules);

_Static_assert(COUNT_OF(rules) <= 64, "a set of rules is one word");

const struct rule *rule_find(const char *id, struct error *error)
{
    struct nearest nearest = {.typed = id};
    for (size_t i = 0; i < rule_count; i++) {
        if (strcasecmp(rules[i]->id, id) == 0)
            return rules[i];
        nearest_offer(&nearest, rules[i]->id);
    }
    error_set(error, "there is no rule '%.100s'; the nearest is '%s'", id, nearest.word);
    return NULL;
}

uint64_t rules_named(const char *ids)
{
    uint64_t set = 0;
    for (size_t i = 0; i < rule_count; i++)
        set |= (uint64_t)list_contains(ids, ',', rules[i]->id) << i;
    return set;
}
