/* Ends a program whose own work went wrong, so that this is not taken for a verdict. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) require((condition), #condition, __FILE__, __LINE__)
#define SUCCEED(call) REQUIRE((int)(call) == 0)

static inline void require(bool holds, const char *condition, const char *file, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: the program needs %s\n", file, line, condition);
    exit(3);
}
