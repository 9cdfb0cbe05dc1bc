/* The outline of an .atp file: its header, and where each thread's records of each section lie.
 * The file is mapped, and all slices point into it until outline_close. */
#ifndef FORMAT_ATP_OUTLINE_H
#define FORMAT_ATP_OUTLINE_H

#include "base/array.h"
#include "base/error.h"
#include "format/atp/slice.h"

enum atp_api { ATP_OPENCL, ATP_HSA, ATP_APIS };

enum section {
    SECTION_CALLS,
    SECTION_TIMES,
    SECTION_SITES,
    SECTION_DISPATCHES,
    SECTION_MARKERS,
    SECTION_UNKNOWN,
};

struct mapped_file {
    char *path;
    size_t size;
    struct slice text;
    char line_end;
};

/* A thread's records in one section, and a cursor over them. All zero is an empty one. */
struct block {
    const struct mapped_file *file;
    enum section section;
    enum atp_api api;
    int32_t tid;
    bool is_taken;
    uint64_t count; /* of those that are left */
    struct slice rest;
    uint64_t line, lines_read; /* `line` is the first of the last record */
};

enum { OUTLINE_FILES = 4 };

struct outline {
    struct mapped_file
        files[OUTLINE_FILES]; /* the trace, then those that old tools put beside it */
    int64_t modified;         /* in seconds */
    struct slice application, arguments, excluded[ATP_APIS];
    ARRAY(struct block) blocks;
    struct block cut; /* where a file ends too early, if it has a `file` */
};

/* Close it either way. */
bool outline_open(struct outline *outline, const char *path, struct error *error);
void outline_close(struct outline *outline);
bool outline_has(const struct outline *outline, enum section section);
/* The thread's first block of that kind that was not taken yet. Markers are of no one API. */
struct block outline_take(struct outline *outline, enum section section, enum atp_api api,
                          int32_t tid);
/* For the last record of `block`, which cannot be read. If that is since the file ends in it, notes
 * the cut and returns true. Else the error names the line and the cause. */
bool outline_excuse(struct outline *outline, struct block *block, const char *cause,
                    struct error *error);

bool block_next(struct block *block, struct slice *record);
/* Whether the file ends in the last record, with no line end. */
bool block_is_unfinished(const struct block *block);

#endif
