#include "views/filter/terms.h"

#include <string.h>

static bool parse_list(filter_terms *terms, const char *list, struct error *error)
{
    bool is_negated = false;
    for (const char *at = list, *end; at; at = *end ? end + 1 : NULL) {
        at += strspn(at, " ");
        if (*at == '!' || *at == '-') {
            is_negated = true;
            at++;
        }
        end = strchrnul(at, ',');
        size_t length = end - at;
        while (length && at[length - 1] == ' ')
            length--;
        if (!length)
            return error_set(error, "'%.100s' has an empty item", list);
        ARRAY_PUSH(*terms, (struct filter_term){memory_copy(at, length), is_negated, false});
    }
    return true;
}

bool filter_terms_parse(filter_terms *terms, const option_lists *lists, struct error *error)
{
    ARRAY_EACH(list, *lists)
        if (!parse_list(terms, *list, error))
            return false;
    return true;
}

bool filter_terms_take_rest(const filter_terms *terms)
{
    ARRAY_EACH(term, *terms)
        if (!term->is_negated)
            return false;
    return true;
}

void filter_terms_free(filter_terms *terms)
{
    ARRAY_EACH(term, *terms)
        free(term->word);
    ARRAY_FREE(*terms);
}
