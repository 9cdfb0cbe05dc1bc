/* Reads a process's table of strings, stacks and modules. It grows while the process runs. What it
 * returns stays valid until table_close. */
#ifndef FORMAT_TABLE_H
#define FORMAT_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "format/layout.h"

/* Bytes that somebody else owns. `data` is NULL where there are none. */
struct span {
    const uint8_t *data;
    size_t size;
};

struct table_entry {
    enum table_kind kind;
    uint32_t size;
    const uint8_t *data; /* not aligned */
    char *text;          /* made on demand */
};

struct table {
    char *path;
    ARRAY(struct table_entry) entries; /* number 1 is the first */
    ARRAY(struct span) mappings;       /* the last is the largest */
    ARRAY(uint32_t) modules;           /* their numbers */
    size_t parsed;
    bool is_final, is_whole; /* it was read from a packed file; and all of that */
};

struct module {
    struct table_module head;
    const char *path;
};

/* Reads the entries that have been added. False if the file ends inside one. */
bool table_refresh(struct table *table);
/* Frees the entries; a later refresh reads them again. */
void table_close(struct table *table);

/* Empty unless the entry exists and is of that kind. */
struct span table_get(struct table *table, uint32_t number, enum table_kind kind);
/* The entry from `offset` on, with a NUL after it; NULL as for table_get. */
const char *table_text(struct table *table, uint32_t number, enum table_kind kind, size_t offset);
/* Copies the entry's first `size` bytes; false if there are not so many. */
bool table_read(struct table *table, uint32_t number, enum table_kind kind, void *head,
                size_t size);
/* Copies as much of the entry as fits in `room`. Returns how many bytes that is. */
size_t table_read_up_to(struct table *table, uint32_t number, enum table_kind kind, void *bytes,
                        size_t room);
/* The module that held this address when that stack was first seen. */
bool table_module_at(struct table *table, uint32_t stack, uint64_t address, struct module *module);

#endif
