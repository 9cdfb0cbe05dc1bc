#include "views/summary/imbalance.h"

const char *const measure_keys[] = {"kernel_ns", "host_wait_ns", "calls", "bytes"};

void imbalance_add(struct imbalance *imbalance, const struct process *process,
                   const uint64_t measures[MEASURES])
{
    const struct launch_page *launch = &process->launch->page;
    struct rank_load load = {.rank = launch->rank, .host = launch->host};
    memcpy(load.measures, measures, sizeof load.measures);
    if (launch->rank >= 0)
        ARRAY_PUSH(imbalance->ranks, load);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct rank_load *a = first, *b = second;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : strcmp(a->host, b->host);
}

static void join_processes(struct imbalance *imbalance)
{
    struct rank_load *joined = imbalance->ranks.items;
    size_t count = 0;
    ARRAY_SORT(imbalance->ranks, compare_ranks);
    ARRAY_EACH(load, imbalance->ranks) {
        if (!count || joined[count - 1].rank != load->rank)
            joined[count++] = *load;
        else
            for (enum measure measure = 0; measure < MEASURES; measure++)
                joined[count - 1].measures[measure] += load->measures[measure];
    }
    imbalance->ranks.count = count;
}

static size_t count_hosts(const struct imbalance *imbalance)
{
    struct map hosts = {0};
    ARRAY_EACH(load, imbalance->ranks)
        map_slot_string(&hosts, load->host);
    size_t count = map_count(&hosts);
    map_clear(&hosts, NULL);
    return count;
}

/* The most first; of equal ones, the lowest rank. */
static int compare_loads(const void *first, const void *second, void *context)
{
    const struct rank_load *a = *(const struct rank_load *const *)first,
                           *b = *(const struct rank_load *const *)second;
    enum measure measure = *(enum measure *)context;
    return a->measures[measure] != b->measures[measure]
               ? COMPARE(b->measures[measure], a->measures[measure])
               : COMPARE(a->rank, b->rank);
}

static struct spread sort_by(struct imbalance *imbalance, enum measure measure)
{
    const struct rank_load **loads = imbalance->slowest.items;
    size_t count = imbalance->slowest.count;
    qsort_r(loads, count, sizeof *loads, compare_loads, &measure);
    return (struct spread){loads[count - 1], loads[count / 2], loads[0]};
}

bool imbalance_settle(struct imbalance *imbalance)
{
    join_processes(imbalance);
    if (imbalance->ranks.count < 2)
        return false;
    imbalance->hosts = count_hosts(imbalance);
    ARRAY_EACH(load, imbalance->ranks)
        ARRAY_PUSH(imbalance->slowest, load);
    for (enum measure measure = 0; measure < MEASURES; measure++)
        imbalance->spreads[measure] = sort_by(imbalance, measure);
    bool is_timed = imbalance->spreads[MEASURE_KERNEL_TIME].most->measures[MEASURE_KERNEL_TIME];
    enum measure by = imbalance->slowest_by = is_timed ? MEASURE_KERNEL_TIME : MEASURE_WAITING;
    struct spread spread = sort_by(imbalance, by);
    size_t count = 0;
    while (count < SLOWEST_COUNT &&
           imbalance->slowest.items[count]->measures[by] > spread.median->measures[by])
        count++;
    imbalance->slowest.count = count;
    return true;
}

void imbalance_free(struct imbalance *imbalance)
{
    ARRAY_FREE(imbalance->ranks);
    ARRAY_FREE(imbalance->slowest);
}
