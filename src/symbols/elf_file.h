/* Opens ELF files, and finds the separate files that hold their debug information. A file is
 * mapped and keeps no descriptor. The caller ends each Elf with elf_end. */
#ifndef SYMBOLS_ELF_FILE_H
#define SYMBOLS_ELF_FILE_H

#include <libelf.h>

#include "symbols/build.h"

/* NULL unless the path is a regular ELF file that can be read. */
Elf *elf_file_open(const char *path);

/* Any file will do for a build id of size 0. */
bool elf_file_has_build_id(Elf *elf, struct build_id expected);

/* The debug file that belongs to `elf`, which is at `path`, looked for where gdb does: by build id
 * and by .gnu_debuglink. Stores its path, which the caller frees. NULL if there is none. */
Elf *elf_file_open_debug(Elf *elf, const char *path, char **debug_path);

/* The same for a module that is gone, of which only the build id is known. */
Elf *elf_file_open_by_build_id(struct build_id build_id, char **debug_path);

/* The file with that build id, which the file at `referrer` calls `name`. NULL if there is none. */
Elf *elf_file_open_supplement(const char *referrer, const char *name, struct build_id build_id);

#endif
