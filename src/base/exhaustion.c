/* By itself, so that the linker leaves it out where the library has its own. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"

void memory_exhausted(void)
{
    fputs("xputrace: out of memory\n", stderr);
    exit(EXIT_TOOL_FAILED);
}
