/* What a program is linked to, and what is in such a library, found without running either. */
#ifndef CLI_LAUNCH_LIBRARIES_H
#define CLI_LAUNCH_LIBRARIES_H

#include "base/file.h"
#include "symbols/elf_file.h"

/* Valid until elf_end. Both are NULL if there is no such section. */
struct library_section {
    const char *start, *end;
};

/* `elf` may be NULL. */
struct library_section library_section(Elf *elf, const char *name);

/* Whether it is an ELF file that names no dynamic loader. */
bool libraries_are_static(const char *program);
/* Their paths, which the caller frees. It runs the program's loader, which takes milliseconds. */
file_names libraries_list(const char *program);
/* The path of the library `name` that the program would load, which the caller frees, or NULL. Its
 * loader is asked only if it is linked to `user` itself; else LD_LIBRARY_PATH is searched. */
char *libraries_find_runtime(const char *program, const char *user, const char *name);

#endif
