/* Turns recorded return addresses into functions and source lines, from the files on disk. The
 * symbols own every frame and string that they return, until symbols_free. For one thread. */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

#include "symbols/build.h"
#include "symbols/demangle.h"
#include "symbols/frame.h"
#include "symbols/frame_filter.h"

struct symbols;

/* How much a module's file can tell. The last three give module and offset only. */
enum module_state {
    MODULE_HAS_LINES,
    MODULE_NO_LINES,   /* no debug information, or a system module: at most functions */
    MODULE_REBUILT,    /* its build id is not the recorded one */
    MODULE_MISSING,    /* nothing is at that path */
    MODULE_UNREADABLE, /* not a regular file, not ELF, or not permitted */
};

/* Borrows the filter, which must outlive the symbols and not change. */
struct symbols *symbols_new(const struct frame_filter *filter);
void symbols_free(struct symbols *symbols);

/* The frames at a return address, innermost inlined first; there is at least one. `offset` is the
 * address minus the module's load bias. `module_path` is NULL for an address in no module, and
 * `build_id_size` is 0 if none was recorded. Cached. */
const struct frame *symbols_resolve(struct symbols *symbols, const char *module_path,
                                    const uint8_t *build_id, size_t build_id_size, uint64_t offset,
                                    size_t *count);

/* For a message that says why a frame has no line. */
enum module_state symbols_module_state(struct symbols *symbols, const char *module_path,
                                       const uint8_t *build_id, size_t build_id_size);

/* For a caller who knows all its offsets in a module, in rising order: fills a list for each, and
 * keeps nothing. The frames lack module and owner. */
enum module_state symbols_resolve_all(const struct frame_filter *filter, const char *module_path,
                                      struct build_id build_id, const uint64_t *offsets,
                                      size_t count, struct frame_list *lists);
/* Gives such frames what they lack. They borrow the path. */
void symbols_set_owners(const struct frame_filter *filter, const char *module_path, uint64_t offset,
                        struct frame_list *list);

#endif
