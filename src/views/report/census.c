#include "views/report/census.h"

/* Together these keep a page under 25 MB, and quick to open. All count slices. */
enum {
    WHOLE_LIMIT = 300000, /* up to here nothing is folded */
    AT_START = 40000,
    AT_END = 10000,
    SAMPLE_WINDOWS = 24, /* spread evenly over the run */
    IN_SAMPLE_WINDOW = 4000,
    AT_FINDING = 2000,
    AT_ALL_FINDINGS = 60000,
    BLOCK_LIMIT = 60000, /* blocks, and slices that last a grain */
    MEMORY_CHANGE_LIMIT = 40000,
    SAMPLE_LIMIT = 1 << 17,
};

struct rows {
    struct map windows; /* that each covers */
    struct window *last;
    uint64_t last_row;
};

struct census {
    struct timeline_sink sink;
    struct view *view;
    uint64_t slices, memory_changes;
    struct rows rows, memory_rows;
    ARRAY(int64_t) samples; /* when every `stride`th slice began */
    uint64_t stride;
};

static void widen(struct rows *rows, uint64_t row, int64_t begin, int64_t end)
{
    struct window *window =
        rows->last && rows->last_row == row ? rows->last : map_get_number(&rows->windows, row);
    if (!window) {
        *map_slot_number(&rows->windows, row) = window = NEW(struct window);
        *window = (struct window){begin, end};
    }
    rows->last = window;
    rows->last_row = row;
    window->begin = begin < window->begin ? begin : window->begin;
    window->end = end > window->end ? end : window->end;
}

static void count_slice(struct timeline_sink *sink, const struct slice *slice)
{
    struct census *census = (struct census *)sink;
    widen(&census->rows, slice_row(slice), slice->begin, slice->end);
    if (census->slices++ & (census->stride - 1))
        return;
    if (census->samples.count == SAMPLE_LIMIT) {
        census->samples.count /= 2;
        census->stride *= 2;
        for (size_t i = 0; i < census->samples.count; i++)
            census->samples.items[i] = census->samples.items[2 * i];
    }
    ARRAY_PUSH(census->samples, slice->begin);
}

static void count_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                         uint64_t bytes)
{
    struct census *census = (struct census *)sink;
    (void)bytes;
    census->memory_changes++;
    widen(&census->memory_rows, track->id, time, time);
}

struct census *census_new(const struct view_options *options)
{
    struct census *census = NEW(struct census);
    census->sink = (struct timeline_sink){.slice = count_slice, .memory = count_memory};
    census->view = timeline_view_new(options, &census->sink);
    census->stride = 1;
    return census;
}

struct observer *census_observer(struct census *census)
{
    return &census->view->observer;
}

/* About when the slice of this rank in time began. */
static int64_t time_of_rank(const struct census *census, double rank)
{
    const int64_t *samples = census->samples.items;
    double place = rank < 0 ? 0 : rank / (double)census->stride;
    size_t below = (size_t)place;
    if (below + 1 >= census->samples.count)
        return ARRAY_LAST(census->samples);
    return samples[below] + (int64_t)((place - below) * (samples[below + 1] - samples[below]));
}

static double rank_of_time(const struct census *census, int64_t time)
{
    uint64_t low = 0;
    for (uint64_t high = census->slices; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (time_of_rank(census, (double)middle) < time)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low;
}

static struct window *add_window(struct fold_plan *plan, const struct census *census, double middle,
                                 double slices)
{
    ARRAY_PUSH(plan->windows, (struct window){time_of_rank(census, middle - slices / 2),
                                              time_of_rank(census, middle + slices / 2)});
    plan->kept += (uint64_t)slices;
    return &ARRAY_LAST(plan->windows);
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static int compare_windows(const void *a, const void *b)
{
    return COMPARE(((const struct window *)a)->begin, ((const struct window *)b)->begin);
}

static void merge_windows(struct fold_plan *plan)
{
    ARRAY_SORT(plan->windows, compare_windows);
    struct window *last = plan->windows.items;
    ARRAY_EACH(window, plan->windows) {
        if (window->begin > last->end)
            *++last = *window;
        else if (window->end > last->end)
            last->end = window->end;
    }
    plan->windows.count = last + 1 - plan->windows.items;
}

static void choose_windows(struct fold_plan *plan, struct census *census,
                           const struct verdict *verdict)
{
    double slices = (double)census->slices,
           share = AT_ALL_FINDINGS / (verdict->findings.count + 1.);
    ARRAY_SORT(census->samples, compare_times);
    add_window(plan, census, AT_START / 2., AT_START)->begin = 0;
    add_window(plan, census, slices - AT_END / 2., AT_END)->end = INT64_MAX;
    for (int i = 1; i <= SAMPLE_WINDOWS; i++)
        add_window(plan, census, slices * i / (SAMPLE_WINDOWS + 1), IN_SAMPLE_WINDOW);
    ARRAY_EACH(finding, verdict->findings) {
        int64_t moment = (*finding)->first_time;
        add_window(plan, census, rank_of_time(census, moment),
                   share < AT_FINDING ? share : AT_FINDING);
        ARRAY_PUSH(plan->windows, (struct window){moment, moment});
    }
    merge_windows(plan);
}

/* That which divides all rows into about so many parts. */
static int64_t grain_for(const struct map *rows, double parts)
{
    double total = 0;
    struct window *row;
    MAP_EACH(row, rows)
        total += (double)(row->end - row->begin);
    return total / parts < 0x1p62 ? (int64_t)(total / parts) + 1 : INT64_MAX;
}

struct fold_plan census_finish(struct census *census, const struct verdict *verdict)
{
    struct fold_plan plan = {.slices = census->slices};
    struct window *row;
    MAP_EACH(row, &census->rows.windows)
        plan.end = row->end > plan.end ? row->end : plan.end;
    if (census->slices > WHOLE_LIMIT) {
        choose_windows(&plan, census, verdict);
        plan.grain = grain_for(&census->rows.windows, BLOCK_LIMIT);
    } else {
        plan.kept = plan.slices;
    }
    if (census->memory_changes > MEMORY_CHANGE_LIMIT)
        plan.memory_grain = grain_for(&census->memory_rows.windows, MEMORY_CHANGE_LIMIT / 2.);
    census->view->free(census->view);
    map_clear(&census->rows.windows, free);
    map_clear(&census->memory_rows.windows, free);
    ARRAY_FREE(census->samples);
    free(census);
    return plan;
}

size_t fold_plan_windows_before(const struct fold_plan *plan, int64_t time)
{
    size_t low = 0;
    for (size_t high = plan->windows.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (plan->windows.items[middle].begin <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
