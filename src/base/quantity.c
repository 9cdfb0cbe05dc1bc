#include "base/quantity.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

// clang-format off
static const struct {
    const char *name;
    enum unit unit;
    double factor;
} suffixes[] = {
    {"", UNIT_COUNT, 1}, {"", UNIT_BYTES, 1}, {"B", UNIT_BYTES, 1},
    {"K", UNIT_BYTES, 0x1p10}, {"KiB", UNIT_BYTES, 0x1p10}, {"KB", UNIT_BYTES, 1e3},
    {"M", UNIT_BYTES, 0x1p20}, {"MiB", UNIT_BYTES, 0x1p20}, {"MB", UNIT_BYTES, 1e6},
    {"G", UNIT_BYTES, 0x1p30}, {"GiB", UNIT_BYTES, 0x1p30}, {"GB", UNIT_BYTES, 1e9},
    {"T", UNIT_BYTES, 0x1p40}, {"TiB", UNIT_BYTES, 0x1p40}, {"TB", UNIT_BYTES, 1e12},
    {"ns", UNIT_TIME, 1}, {"us", UNIT_TIME, 1e3}, {"ms", UNIT_TIME, 1e6}, {"s", UNIT_TIME, 1e9},
    {"m", UNIT_TIME, 60e9}, {"min", UNIT_TIME, 60e9}, {"h", UNIT_TIME, 3600e9},
    {"d", UNIT_TIME, 86400e9},
};
// clang-format on

bool quantity_parse(const char *text, enum unit unit, double *quantity)
{
    char *suffix;
    *quantity = strtod(text, &suffix);
    if (suffix == text)
        return false;
    suffix += strspn(suffix, " ");
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (suffixes[i].unit == unit && strcasecmp(suffix, suffixes[i].name) == 0) {
            *quantity *= suffixes[i].factor;
            return *quantity >= 0 && *quantity <= 0x1p62;
        }
    }
    return !*suffix && !*quantity;
}
