#include "views/filter/classes.h"

#include <strings.h>

#include "model/evaluate.h"

enum class {
    CLASS_MEMORY,
    CLASS_TRANSFER,
    CLASS_LAUNCH,
    CLASS_ARGUMENT,
    CLASS_COMMAND,
    CLASS_SYNC,
    CLASS_QUERY,
    CLASS_BUILD,
    CLASS_OBJECT,
    CLASS_MARK,
    CLASS_OTHER,
    CLASSES
};

// clang-format off
static const struct {
    const char *name;
    uint64_t verbs;
} classes[CLASSES] = {
    [CLASS_MEMORY] = {"memory", VERB_BIT(ALLOCATES) | VERB_BIT(FREES) | VERB_BIT(MAPS) | VERB_BIT(UNMAPS) | VERB_BIT(TOUCHES)},
    [CLASS_TRANSFER] = {"transfer", VERB_BIT(READS) | VERB_BIT(WRITES)},
    [CLASS_LAUNCH] = {"launch", VERB_BIT(LAUNCHES) | VERB_BIT(RUNS)},
    [CLASS_ARGUMENT] = {"argument", VERB_BIT(SETS_ARGUMENT)},
    [CLASS_COMMAND] = {"command", VERB_BIT(ENQUEUES) | VERB_BIT(APPENDS) | VERB_BIT(RUNS)},
    [CLASS_SYNC] = {"sync", VERB_BIT(WAITS) | VERB_BIT(POLLS) | VERB_BIT(MARKS) | VERB_BIT(COMPLETES) | VERB_BIT(RESETS)},
    [CLASS_QUERY] = {"query", VERB_BIT(PROBES) | VERB_BIT(POLLS) | VERB_BIT(RESOLVES)},
    [CLASS_BUILD] = {"build", VERB_BIT(BUILDS)},
    [CLASS_OBJECT] = {"object", VERB_BIT(CREATES) | VERB_BIT(RETAINS) | VERB_BIT(RELEASES) | VERB_BIT(DESTROYS) | VERB_BIT(ADOPTS) | VERB_BIT(ABANDONS) | VERB_BIT(CLEARS)},
    [CLASS_MARK] = {"mark", VERB_BIT(OPENS) | VERB_BIT(CLOSES) | VERB_BIT(MENTIONS)},
    [CLASS_OTHER] = {"other", 0},
};
// clang-format on

const char *class_name(size_t index)
{
    return index < CLASSES ? classes[index].name : NULL;
}

class_set class_named(const char *name, struct error *error)
{
    char known[128] = "", *end = known;
    for (enum class each = 0; each < CLASSES; each++) {
        if (strcasecmp(name, classes[each].name) == 0)
            return 1U << each;
        end = stpcpy(stpcpy(end, each ? ", " : ""), classes[each].name);
    }
    error_set(error, "'%.100s' is none of %s", name, known);
    return 0;
}

/* What the verb alone does not tell. */
static class_set classes_by_operands(const struct effect *effect, const struct call *call)
{
    if (effect->verb == VERB_BEGINS || effect->verb == VERB_ENDS)
        return effect_says(effect, KEY_KIND, "wait") ? 1U << CLASS_SYNC : 0;
    if (effect->verb == VERB_ENQUEUES)
        return call && effect_number(call, effect, KEY_BLOCKING) ? 1U << CLASS_SYNC : 0;
    const struct object_type *type = classes[CLASS_OBJECT].verbs >> effect->verb & 1
                                         ? operand_object_type(effect->subject)
                                         : NULL;
    if (type && type->role == ROLE_PROGRAM && effect->verb == VERB_CREATES)
        return 1U << CLASS_BUILD;
    return type && type->role == ROLE_MEMORY ? 1U << CLASS_MEMORY : 0;
}

/* A command that does nothing else only records an event, or waits for one. */
static bool only_orders(const struct function *function, class_set found)
{
    const struct effect *enqueues = function_effect(function, VERB_ENQUEUES);
    return found == 1U << CLASS_COMMAND && enqueues && enqueues->operands[KEY_RECORDS];
}

class_set classes_of(const struct function *function, const struct call *call)
{
    class_set found = 0;
    ARRAY_EACH(effect, function->meaning->effects) {
        if (call && !effect_holds(call, effect))
            continue;
        for (enum class each = 0; each < CLASSES; each++)
            found |= (classes[each].verbs >> effect->verb & 1) << each;
        found |= classes_by_operands(effect, call);
    }
    found |= only_orders(function, found) ? 1U << CLASS_SYNC : 0;
    return found ? found : 1U << CLASS_OTHER;
}
