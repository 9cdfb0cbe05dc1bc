/* Short names for kernels, whose demangled names run to hundreds of characters. They are not yet
 * escaped. The caller frees each. */
#ifndef TEXT_SHORT_NAMES_H
#define TEXT_SHORT_NAMES_H

#include <stddef.h>

/* Without parameters and namespaces, and with as many levels of template arguments as fit. A name
 * that is short and has no parameters stays as it is. */
char *short_name(const char *name);
/* Stores a short name for each. Names that differ get short names that differ. */
void short_names(const char *const *names, size_t count, char **shortened);

#endif
