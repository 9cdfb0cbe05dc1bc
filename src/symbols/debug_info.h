/* Finds the functions and source lines at an address in one module's DWARF. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include <libelf.h>
#include <stdint.h>

#include "symbols/frame.h"

struct debug_info;

/* Borrows `elf`, which is at `path`. NULL if it describes no code. */
struct debug_info *debug_info_open(Elf *elf, const char *path);
void debug_info_close(struct debug_info *info);

/* Appends the frames at an instruction, innermost first, or none if it is not described. Sets only
 * function, file, line and inlined; the caller frees the strings. `symbol` is what the symbol table
 * calls the function there, or NULL. */
void debug_info_find(struct debug_info *info, uint64_t address, const char *symbol,
                     struct frame_list *list);

#endif
