/* What was found out about modules and source files while they were there, so that a recording
 * needs none of them later. All zero is an empty store. It owns all that is put into it. */
#ifndef SYMBOLS_STORE_H
#define SYMBOLS_STORE_H

#include "base/map.h"
#include "symbols/symbols.h"

/* A file as a process used it. Where it has no build id, the time tells its versions apart. */
struct used_file {
    const char *path;
    struct build_id build_id;
    uint64_t time; /* real time, in nanoseconds */
};

/* A module's frames at one offset, or the text of one source line. */
struct stored_item {
    uint64_t number; /* the offset, or the line */
    struct frame_list list;
    bool has_owners; /* its frames have their module and owner, which are not stored */
    char *text;
};

/* One version of one file. */
struct stored_file {
    struct used_file first; /* from when it was modified */
    uint64_t last_seen;     /* unchanged */
    enum module_state state;
    struct map items; /* by number */
    struct stored_file *other_version;
};

struct store {
    struct map files; /* by path and build id */
};

/* Whether the file that is at that path now has not changed since it was used. */
bool used_file_is_unchanged(const struct used_file *used);

/* The version that was used; NULL if that is not stored. */
struct stored_file *store_find(struct store *store, const struct used_file *used);
/* The same, but adds it if it is the one on the disk now. */
struct stored_file *store_add(struct store *store, const struct used_file *used);
/* The version that was modified at that time. */
struct stored_file *store_version(struct store *store, const struct used_file *first,
                                  uint64_t last_seen);
/* A new one is empty. */
struct stored_item *store_item(struct stored_file *file, uint64_t number);
void store_free(struct store *store);

#endif
