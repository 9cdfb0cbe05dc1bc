#include "base/number_set.h"

#include <ctype.h>
#include <string.h>

static bool read_number(const char **at, int32_t *number)
{
    *at += strspn(*at, " ");
    if (!isdigit((unsigned char)**at))
        return false;
    char *end;
    long long value = strtoll(*at, &end, 10);
    *at = end + strspn(end, " ");
    *number = (int32_t)value;
    return value <= INT32_MAX;
}

static bool read_range(const char **at, struct number_range *range)
{
    if (!read_number(at, &range->first))
        return false;
    range->last = range->first;
    if (**at != '-')
        return true;
    ++*at;
    return read_number(at, &range->last) && range->last >= range->first;
}

bool number_set_parse(number_set *set, const char *list, struct error *error)
{
    struct number_range range;
    for (const char *at = list; read_range(&at, &range) && (!*at || *at == ','); at++) {
        ARRAY_PUSH(*set, range);
        if (!*at)
            return true;
    }
    return error_set(error, "'%.100s' is no list of numbers, such as 0,13,20-29", list);
}

bool number_set_has(const number_set *set, int32_t number)
{
    ARRAY_EACH(range, *set)
        if (number >= range->first && number <= range->last)
            return true;
    return false;
}
