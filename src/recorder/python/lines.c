#include "recorder/python/lines.h"

/* 3.9: pairs of the distance to the next line's start, and the change of line there. */
static uint32_t find_by_starts(const struct line_table *table, uint64_t offset)
{
    uint32_t line = table->first_line;
    uint64_t start = 0;
    for (size_t i = 0; i + 1 < table->size && (start += table->bytes[i]) <= offset; i += 2)
        line += (int8_t)table->bytes[i + 1];
    return line;
}

/* 3.10: pairs of a range's length, and its change of line. */
static uint32_t find_by_ranges(const struct line_table *table, uint64_t offset)
{
    enum { NO_LINE = 0x80 };
    uint32_t line = table->first_line;
    uint64_t end = 0;
    for (size_t i = 0; i + 1 < table->size; i += 2) {
        uint8_t change = table->bytes[i + 1];
        line += change == NO_LINE ? 0 : (int8_t)change;
        if ((end += table->bytes[i]) > offset)
            return change == NO_LINE ? 0 : line;
    }
    return 0;
}

/* Six bits a byte, lowest first, for as long as the seventh is set. The sign is the lowest. */
static int32_t signed_varint(const struct line_table *table, size_t at)
{
    uint32_t value = 0;
    for (unsigned shift = 0; at < table->size && shift < 32; shift += 6, at++) {
        value |= (table->bytes[at] & 63U) << shift;
        if (!(table->bytes[at] & 64))
            break;
    }
    return value & 1 ? -(int32_t)(value >> 1) : (int32_t)(value >> 1);
}

/* From 3.11: only an entry's first byte has the top bit. Four bits of form follow, and three of
 * its length in instructions, less one. */
static uint32_t find_by_locations(const struct line_table *table, uint64_t offset)
{
    enum { FIRST_ONE_LINE = 10, NO_COLUMNS = 13, LONG = 14, NO_LINE = 15 };
    uint32_t line = table->first_line;
    uint64_t end = 0;
    for (size_t i = 0; i < table->size; i++) {
        unsigned head = table->bytes[i], form = head >> 3 & 15;
        if (!(head & 0x80))
            continue;
        if (form == NO_COLUMNS || form == LONG)
            line += signed_varint(table, i + 1);
        else if (form >= FIRST_ONE_LINE && form != NO_LINE)
            line += form - FIRST_ONE_LINE;
        if ((end += sizeof(uint16_t) * ((head & 7) + 1)) > offset)
            return form == NO_LINE ? 0 : line;
    }
    return 0;
}

uint32_t lines_find(const struct line_table *table, unsigned minor, uint64_t offset)
{
    if (minor == 9)
        return find_by_starts(table, offset);
    return minor == 10 ? find_by_ranges(table, offset) : find_by_locations(table, offset);
}
