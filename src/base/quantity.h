/* Counts, sizes and times as people type them: "100", "1.5GiB", "500M", "5ms", "2h". */
#ifndef BASE_QUANTITY_H
#define BASE_QUANTITY_H

#include <stdbool.h>

enum unit { UNIT_COUNT, UNIT_BYTES, UNIT_TIME };

/* In bytes or nanoseconds. False unless all of `text` is such a quantity, from 0 to 2^62. A time
 * other than 0 needs its unit. */
bool quantity_parse(const char *text, enum unit unit, double *quantity);

#endif
