/* Asks the dynamic loader about the module that holds an address. Before glibc 2.35 that takes the
 * loader's lock. What it gives is valid while the module is loaded. */
#ifndef RECORDER_UNWIND_LOADED_TABLES_H
#define RECORDER_UNWIND_LOADED_TABLES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Fills the bias, the name and the program headers. False if there is no module. */
bool loaded_module_find(uintptr_t address, struct dl_phdr_info *module);
/* The module's .eh_frame_hdr; NULL if there is no module or it has none. */
const uint8_t *loaded_tables_find(uintptr_t address);

#endif
