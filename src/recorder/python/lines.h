/* Decodes a code object's table of lines, in each of its three formats. The interpreter's own
 * decoder trusts its input, and may lock the object. */
#ifndef RECORDER_PYTHON_LINES_H
#define RECORDER_PYTHON_LINES_H

#include <stddef.h>
#include <stdint.h>

struct line_table {
    const uint8_t *bytes;
    size_t size;
    uint32_t first_line;
};

/* The line of the instruction at this byte offset, in Python 3.`minor`; 0 if it has none. */
uint32_t lines_find(const struct line_table *table, unsigned minor, uint64_t offset);

#endif
