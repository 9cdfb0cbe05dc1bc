/* A module's functions by address, from its ELF symbol tables. All zero is an empty one. It borrows
 * the names from the files that were added. */
#ifndef SYMBOLS_SYMBOL_TABLE_H
#define SYMBOLS_SYMBOL_TABLE_H

#include <libelf.h>

#include "symbols/range_index.h"

/* Read only when it is wanted: a framework's library has half a million. */
struct symbol_name {
    Elf *elf;
    uint32_t section, offset;
};

struct symbol_table {
    /* If there are any, it keeps only the functions at these return addresses, which is ten times
     * as fast as to sort them all. In rising order; borrowed. */
    const uint64_t *wanted;
    size_t wanted_count;
    ARRAY(struct symbol_name) names;
    struct range_index index;
};

void symbol_table_add(struct symbol_table *table, Elf *elf);
/* The linkage name of the function that holds the address. NULL rather than a neighbour's. */
const char *symbol_table_find(struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);

#endif
