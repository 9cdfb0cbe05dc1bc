/* A set of whole numbers, such as ranks or pids, typed as "0,13,20-29". All zero is an empty one.
 */
#ifndef BASE_NUMBER_SET_H
#define BASE_NUMBER_SET_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

struct number_range {
    int32_t first, last;
};

typedef ARRAY(struct number_range) number_set;

/* Adds to the set. */
bool number_set_parse(number_set *set, const char *list, struct error *error);
bool number_set_has(const number_set *set, int32_t number);

#endif
