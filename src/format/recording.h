/* A recording opened for reading: its launches, its processes and their schemas. It owns them all
 * until recording_close. reader.h walks its calls. */
#ifndef FORMAT_RECORDING_H
#define FORMAT_RECORDING_H

#include <time.h>

#include "base/scratch.h"
#include "format/catalog.h"
#include "format/process.h"

struct launch {
    char *name;
    struct launch_page page; /* a copy, with its strings terminated */
    bool is_running;
};

struct folder_stamp {
    struct timespec changed;
    uint64_t first_seen; /* on CLOCK_MONOTONIC */
    bool is_listed;
};

typedef bool process_test(const struct process *process, const void *context);

struct recording {
    char *path;
    char *imported_into; /* for an .atp file, the temporary folder that it is read from */
    struct scratch scratch;
    uint64_t origin; /* the real time, in nanoseconds, from which all times count */
    ARRAY(struct launch *) launches;
    ARRAY(struct process *) processes; /* in order of discovery */
    struct map known_names;            /* NULL for one that could not be read yet */
    struct folder_stamp stamp;
    struct catalog catalog;
    ARRAY(char *) damage; /* what could not be read, in words for the user */

    const char *filter;    /* the options, if they choose among its calls; else NULL */
    uint64_t chosen_calls; /* by that filter, once it has been replayed */
    process_test *is_wanted;
    const void *wanted_context;
};

/* False, with the reason, unless the folder is a recording in a format that this release reads. */
bool recording_check_format(const char *path, struct error *error);
/* Whether the folder is a recording of any version. */
bool recording_exists(const char *path);

/* Of a recording's folder, or of an .atp file. */
struct recording *recording_open(const char *path, struct error *error);
void recording_close(struct recording *recording);
/* Finds new launches and processes, and which of them are still running. */
void recording_refresh(struct recording *recording);
/* From now on `processes` has only those that are wanted, and the others are never read. */
void recording_narrow(struct recording *recording, process_test *is_wanted, const void *context);
bool recording_is_live(const struct recording *recording);
void recording_note_damage(struct recording *recording, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reads the page at the start of a launch or control file. A writer holds a lock on the file for
 * as long as it lives. False if the page is not whole or lacks its magic. */
bool recording_read_page(const char *path, uint32_t magic, void *page, size_t size,
                         bool *is_locked);
/* Whether the file is as a kill leaves it before its page is whole: empty, or without a magic. */
bool recording_page_is_blank(const char *path);

#endif
