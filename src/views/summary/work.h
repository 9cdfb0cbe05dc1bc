/* The summary's tables of work: kernels, copies and other commands, by name and by source line. */
#ifndef VIEWS_SUMMARY_WORK_H
#define VIEWS_SUMMARY_WORK_H

#include "model/places/places.h"
#include "views/summary/parts.h"

struct work_figures {
    uint64_t count, bytes, host_time;
    /* Of those whose device times are known: */
    uint64_t timed, timed_bytes, device_time, device_min, device_max;
};

/* A kernel, a direction, fills, or a function that starts other work. */
struct work_name {
    enum execution_kind kind;
    char *whole;
    char *shortened; /* once the tables are settled */
};

struct work_row {
    const struct work_name *name;
    const struct part *part;   /* may be NULL */
    const struct place *place; /* only in the table of lines */
    struct work_figures figures;
};

typedef ARRAY(struct work_row *) work_rows;

enum { RECENT_NAMES = 251 };

/* Owns its names, rows and places. All zero is an empty one, without lines. */
struct work_tables {
    struct places *places;
    struct map names[EXECUTION_OTHER + 1], rows_by_key, lines_by_stack, lines_by_key;
    struct recent_slots recent_rows, recent_lines;
    struct work_name *recent_names[RECENT_NAMES]; /* by the address of what was asked for */
    /* The costliest first, once settled. */
    work_rows kernels, transfers, others, lines;
    work_rows transfers_by_direction; /* the order that scripts know */
};

/* Which work, and from where. */
struct work_source {
    struct process *process;
    struct origin origin;
    struct work_name *name;
    const struct part *part;
};

struct work_name *work_name(struct work_tables *tables, enum execution_kind kind, const char *name);
void work_add(struct work_tables *tables, struct work_source source, struct work_figures figures);
void work_add_line(struct work_tables *tables, const struct work_name *name,
                   const struct place *place, struct work_figures figures);
void work_settle(struct work_tables *tables);
void work_free(struct work_tables *tables);

/* Bytes per second on the device; 0 if that is not known. */
uint64_t work_bandwidth(const struct work_figures *figures);

#endif
