#include "views/summary/work.h"

#include "base/hash.h"
#include "model/names.h"
#include "text/short_names.h"

struct work_name *work_name(struct work_tables *tables, enum execution_kind kind, const char *name)
{
    struct work_name **recent = &tables->recent_names[(uintptr_t)name % RECENT_NAMES];
    if (*recent && (*recent)->kind == kind && strcmp((*recent)->whole, name) == 0)
        return *recent;
    struct work_name **slot = (struct work_name **)map_slot_string(&tables->names[kind], name);
    if (!*slot) {
        *slot = NEW(struct work_name);
        **slot = (struct work_name){.kind = kind, .whole = memory_string(name)};
    }
    return *recent = *slot;
}

static struct work_row *find_row(struct work_tables *tables, struct work_source source)
{
    struct work_row **row =
        (struct work_row **)recent_slot(&tables->recent_rows, &tables->rows_by_key,
                                        (uintptr_t)source.name, (uintptr_t)source.part, 0, 0);
    if (!*row) {
        *row = NEW(struct work_row);
        **row = (struct work_row){.name = source.name, .part = source.part};
        work_rows *table = source.name->kind == EXECUTION_KERNEL ? &tables->kernels
                           : source.name->kind == EXECUTION_COPY ? &tables->transfers
                                                                 : &tables->others;
        ARRAY_PUSH(*table, *row);
    }
    return *row;
}

/* Many stacks lead through one line. */
static struct work_row *line_at(struct work_tables *tables, const struct work_name *name,
                                const struct place *place)
{
    const struct frame *frame = place->location;
    const char *file = frame->file ? frame->file : frame->module ? frame->module : "";
    const uint64_t key[] = {(uintptr_t)name, hash_bytes(0, file, strlen(file)),
                            frame->line ? frame->line : frame->offset};
    struct work_row **row = (struct work_row **)map_slot(&tables->lines_by_key, key, sizeof key);
    if (!*row) {
        ARRAY_PUSH(tables->lines, *row = NEW(struct work_row));
        **row = (struct work_row){.name = name, .place = place};
    }
    return *row;
}

/* NULL if the line is not known. */
static struct work_row *find_line(struct work_tables *tables, struct work_source source)
{
    const struct origin *origin = &source.origin;
    if (!tables->places || (!origin->stack && !origin->site))
        return NULL;
    struct work_row **row = (struct work_row **)recent_slot(
        &tables->recent_lines, &tables->lines_by_stack, (uintptr_t)source.name,
        (uintptr_t)source.process, origin->stack, origin->site);
    if (!*row) {
        const struct place *place =
            places_find(tables->places, source.process, origin->stack, origin->site);
        *row = place->location ? line_at(tables, source.name, place) : NULL;
    }
    return *row;
}

static void add_figures(struct work_figures *sum, const struct work_figures *more)
{
    if (more->timed && (!sum->timed || more->device_min < sum->device_min))
        sum->device_min = more->device_min;
    if (more->device_max > sum->device_max)
        sum->device_max = more->device_max;
    sum->count += more->count;
    sum->bytes += more->bytes;
    sum->host_time += more->host_time;
    sum->timed += more->timed;
    sum->timed_bytes += more->timed_bytes;
    sum->device_time += more->device_time;
}

void work_add(struct work_tables *tables, struct work_source source, struct work_figures figures)
{
    struct work_row *line = find_line(tables, source);
    add_figures(&find_row(tables, source)->figures, &figures);
    if (line)
        add_figures(&line->figures, &figures);
}

void work_add_line(struct work_tables *tables, const struct work_name *name,
                   const struct place *place, struct work_figures figures)
{
    add_figures(&line_at(tables, name, place)->figures, &figures);
}

static int compare_rows(const void *first, const void *second)
{
    const struct work_row *a = *(struct work_row *const *)first,
                          *b = *(struct work_row *const *)second;
    if (a->figures.device_time != b->figures.device_time)
        return COMPARE(b->figures.device_time, a->figures.device_time);
    if (a->figures.count != b->figures.count)
        return COMPARE(b->figures.count, a->figures.count);
    return a->name != b->name ? strcmp(a->name->whole, b->name->whole)
                              : strcmp(a->part ? a->part->name : "", b->part ? b->part->name : "");
}

/* Some work, such as that of a graph which was built unseen, is known only from its times. */
static void settle_rows(work_rows *rows)
{
    ARRAY_EACH(row, *rows) {
        struct work_figures *figures = &(*row)->figures;
        if (figures->timed > figures->count)
            figures->count = figures->timed;
        if (figures->timed_bytes > figures->bytes)
            figures->bytes = figures->timed_bytes;
    }
    ARRAY_SORT(*rows, compare_rows);
}

static void shorten(const struct map *names)
{
    size_t count = 0;
    const char **wholes = memory_zeroed(map_count(names) + 1, sizeof *wholes);
    char **shortened = memory_zeroed(map_count(names) + 1, sizeof *shortened);
    struct work_name *name;
    MAP_EACH(name, names)
        wholes[count++] = name->whole;
    short_names(wholes, count, shortened);
    count = 0;
    MAP_EACH(name, names)
        name->shortened = shortened[count++];
    free(wholes);
    free(shortened);
}

void work_settle(struct work_tables *tables)
{
    for (size_t kind = 0; kind < COUNT_OF(tables->names); kind++)
        shorten(&tables->names[kind]);
    settle_rows(&tables->kernels);
    settle_rows(&tables->transfers);
    settle_rows(&tables->others);
    settle_rows(&tables->lines);
    for (enum direction direction = 0; direction < DIRECTIONS; direction++)
        ARRAY_EACH(row, tables->transfers)
            if (strcmp((*row)->name->whole, direction_names[direction]) == 0)
                ARRAY_PUSH(tables->transfers_by_direction, *row);
}

static void name_free(void *pointer)
{
    struct work_name *name = pointer;
    free(name->whole);
    free(name->shortened);
    free(name);
}

void work_free(struct work_tables *tables)
{
    for (size_t kind = 0; kind < COUNT_OF(tables->names); kind++)
        map_clear(&tables->names[kind], name_free);
    map_clear(&tables->rows_by_key, free);
    map_clear(&tables->lines_by_stack, NULL);
    map_clear(&tables->lines_by_key, free);
    ARRAY_FREE(tables->kernels);
    ARRAY_FREE(tables->transfers);
    ARRAY_FREE(tables->transfers_by_direction);
    ARRAY_FREE(tables->others);
    ARRAY_FREE(tables->lines);
    if (tables->places)
        places_free(tables->places);
}

uint64_t work_bandwidth(const struct work_figures *figures)
{
    __uint128_t scaled = (__uint128_t)figures->timed_bytes * 1000000000;
    return figures->device_time ? (uint64_t)(scaled / figures->device_time) : 0;
}
