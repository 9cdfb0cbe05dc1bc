/* Asks the dynamic loader for the unwind tables of the module that holds an address. */
#ifndef RECORDER_UNWIND_LOADED_TABLES_H
#define RECORDER_UNWIND_LOADED_TABLES_H

#include <stdint.h>

/* The module's .eh_frame_hdr, valid while it is loaded; NULL if there is no module or it has none.
 * Before glibc 2.35 this takes the loader's lock. */
const uint8_t *loaded_tables_find(uintptr_t address);

#endif
