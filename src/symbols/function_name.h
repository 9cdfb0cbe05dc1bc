/* Shortens a function's linkage name to what a person would call it. The caller frees. */
#ifndef SYMBOLS_FUNCTION_NAME_H
#define SYMBOLS_FUNCTION_NAME_H

#include <stdbool.h>

/* A lambda's body is this, in the scope that it was written in, whichever compiler named it. */
#define FUNCTION_NAME_LAMBDA "{lambda}"

bool function_name_is_mangled(const char *symbol);

/* The qualified name with its template arguments, but without return type, parameters, ABI tags,
 * symbol version or an optimiser's suffix. */
char *function_name_from_symbol(const char *symbol);

#endif
