#include "model/signature.h"

#include <stdbool.h>
#include <string.h>

static int nesting_of(char letter)
{
    return strchr("(<[{", letter) ? 1 : strchr(")>]}", letter) ? -1 : 0;
}

/* NULL if the name does not end on a list of parameters. */
static const char *find_list(const char *name)
{
    const char *at = name + strlen(name);
    if (at == name || at[-1] != ')')
        return NULL;
    for (int depth = 0; at-- > name;)
        if ((depth += (*at == '(') - (*at == ')')) == 0)
            return at + 1;
    return NULL;
}

static bool ends_with(const char *start, const char *end, const char *ending)
{
    size_t length = strlen(ending);
    return (size_t)(end - start) >= length && memcmp(end - length, ending, length) == 0;
}

uint64_t signature_readers(const char *name)
{
    const char *list = find_list(name);
    uint64_t readers = 0;
    int depth = 0, index = 0;
    for (const char *at = list; at && *at && index < 64; at++) {
        if (!depth && (*at == ',' || *at == ')')) {
            bool reads = ends_with(list, at, " const*") || ends_with(list, at, " const* restrict");
            readers |= (uint64_t)reads << index++;
        }
        depth += nesting_of(*at);
    }
    /* A comparison in a template's argument upsets the count. */
    return depth == -1 || index == 64 ? readers : 0;
}
