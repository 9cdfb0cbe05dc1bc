/* Names the function that a DWARF entry (DIE) describes, in the form of function_name.h. */
#ifndef SYMBOLS_DIE_NAME_H
#define SYMBOLS_DIE_NAME_H

#include <elfutils/libdw.h>

/* For a function or an inlined copy of one. `symbol` is its name in the symbol table, or NULL.
 * The caller frees. NULL if nothing names it. */
char *die_name_of_function(Dwarf_Die *function, const char *symbol);

#endif
