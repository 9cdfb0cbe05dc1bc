/* The dynamic section of a runtime's loaded library. */
#ifndef RECORDER_XPTI_LIBRARY_H
#define RECORDER_XPTI_LIBRARY_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The one that holds this address, or NULL. */
const struct link_map *library_at(const void *address);
/* The number that an entry holds, or what it points to. 0 or NULL if there is no such entry. */
uintptr_t library_number(const struct link_map *library, Elf64_Sxword tag);
const void *library_table(const struct link_map *library, Elf64_Sxword tag);

/* Where the library keeps the address of a function that it imports, or NULL. */
void **library_find_import(const struct link_map *library, const char *name);
/* Changes that address for this library alone. Where the system forbids it, nothing changes. */
void library_set_import(void **import, void *function);

#endif
