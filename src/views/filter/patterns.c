#include "views/filter/patterns.h"

#include <fnmatch.h>

#include "base/nearest.h"
#include "text/escape.h"
#include "views/memo.h"

enum { PATTERN_LIMIT = 100 };

static const bool answers[] = {false, true};

/* The log puts its API before a note's name, so any name may have that. */
static void *answer(void *context, const void *key)
{
    struct patterns *patterns = context;
    const struct function *function = key;
    char *full = memory_format("%s:%s", function->schema->api, function->name);
    bool is_named = filter_terms_take_rest(&patterns->terms), is_left_out = false;
    ARRAY_EACH(term, patterns->terms) {
        if (fnmatch(term->word, strchr(term->word, ':') ? full : function->name, 0) == 0) {
            *(term->is_negated ? &is_left_out : &is_named) = true;
            term->was_met = true;
        }
    }
    free(full);
    return (void *)&answers[is_named && !is_left_out];
}

bool patterns_choose(struct patterns *patterns, const struct function *function)
{
    return !patterns->terms.count ||
           *(const bool *)memo_get(&patterns->answers, function, answer, patterns);
}

void patterns_process_end(struct patterns *patterns, const struct process *process)
{
    ARRAY_EACH(each, process->schemas) {
        void **seen = map_slot_number(&patterns->schemas, (uintptr_t)(*each)->schema);
        if (*seen)
            continue;
        *seen = (*each)->schema;
        ARRAY_EACH(function, (*each)->schema->functions)
            patterns_choose(patterns, *function);
    }
}

void text_unmet_pattern(struct text *text, const struct patterns *patterns, const char *pattern)
{
    struct nearest nearest = {.typed = pattern};
    const struct schema *schema;
    MAP_EACH(schema, &patterns->schemas)
        ARRAY_EACH(function, schema->functions)
            nearest_offer(&nearest, (*function)->name);
    text_add(text, "--function: no function of the recorded APIs matches '");
    text_safe_cut(text, pattern, PATTERN_LIMIT);
    text_char(text, '\'');
    if (nearest.word) {
        text_add(text, "; the nearest is ");
        text_safe_cut(text, nearest.word, PATTERN_LIMIT);
    }
}

void patterns_free(struct patterns *patterns)
{
    filter_terms_free(&patterns->terms);
    number_map_clear(&patterns->answers, NULL);
    map_clear(&patterns->schemas, NULL);
}
