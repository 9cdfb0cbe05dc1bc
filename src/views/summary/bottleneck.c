#include "views/summary/bottleneck.h"

#include "text/numbers.h"

/* A steady state is too short to matter beside what takes this many times as long. */
enum { DWARFING = 10 };

const char *const time_use_keys[] = {"kernels", "transfers", "builds", "start_up", "first_launches",
                                     "waits",   "launches",  "host",   "wind_down"};

static const char *const labels[USES] = {
    "kernels",  "transfers",      "builds",
    "start-up", "first launches", "waits",
    "launches", "host",           "after the last command",
};

static const char *const headlines[USES] = {
    [USE_KERNELS] = "Bound by kernels",
    [USE_TRANSFERS] = "Bound by transfers",
    [USE_BUILDS] = "Bound by builds",
    [USE_START_UP] = "No kernel, copy or fill was run",
    [USE_WAITS] = "Bound by waits for the device, whose own times were not measured",
    [USE_LAUNCHES] =
        "Bound by launches: the cost and latency of calls, not the work that they start",
    [USE_HOST] = "Bound by host time outside these APIs",
};

static bool is_steady(enum time_use use)
{
    return use != USE_START_UP && use != USE_FIRST_LAUNCHES && use != USE_WIND_DOWN;
}

uint64_t budget_steady_time(const struct budget *budget)
{
    uint64_t time = 0;
    for (enum time_use use = 0; use < USES; use++)
        time += is_steady(use) ? budget->times[use] : 0;
    return time;
}

/* The steady use with the most time, among those whose bit is not set; USES if none has any. */
static enum time_use largest(const struct budget *budget, unsigned left_out)
{
    enum time_use best = USES;
    for (enum time_use use = 0; use < USES; use++)
        if (is_steady(use) && !(left_out >> use & 1) &&
            budget->times[use] > (best == USES ? 0 : budget->times[best]))
            best = use;
    return best;
}

enum time_use bottleneck_of_steady_state(const struct budget *budget)
{
    return budget_steady_time(budget)          ? largest(budget, 0)
           : budget->times[USE_FIRST_LAUNCHES] ? USE_LAUNCHES
                                               : USE_START_UP;
}

enum time_use bottleneck_of(const struct budget *budget)
{
    const uint64_t *times = budget->times;
    uint64_t steady = budget_steady_time(budget), builds = budget->start_up_builds;
    uint64_t apart = times[USE_START_UP] + times[USE_FIRST_LAUNCHES] + times[USE_WIND_DOWN];
    if (builds / DWARFING > steady && builds > apart / 2)
        return USE_BUILDS;
    uint64_t host = budget->start_up_host + times[USE_WIND_DOWN];
    if (host / DWARFING > steady && host > apart / 2)
        return USE_HOST;
    return bottleneck_of_steady_state(budget);
}

static void text_headline(struct text *out, const struct budget *budget)
{
    enum time_use bound = bottleneck_of(budget), steady = bottleneck_of_steady_state(budget);
    text_add(out, headlines[bound]);
    if (steady != bound && steady != USE_START_UP)
        text_format(out, "%s; the short steady state, by %s",
                    bound == USE_BUILDS ? " at start-up" : "", labels[steady]);
}

static void text_steady_state(struct text *out, const struct budget *budget)
{
    uint64_t steady = budget_steady_time(budget);
    unsigned shown = 0;
    if (!steady)
        return;
    text_add(out, "steady state ");
    text_duration(out, steady, " ");
    for (enum time_use use; (use = largest(budget, shown)) != USES; shown |= 1U << use) {
        if (budget->times[use] < steady / 200)
            break;
        text_format(out, "%s%s ", shown ? ", " : ": ", labels[use]);
        text_percent(out, budget->times[use], steady);
    }
}

static void text_set_apart(struct text *out, const struct budget *budget)
{
    const char *separator = "";
    for (enum time_use use = 0; use < USES; use++) {
        if (is_steady(use) || !budget->times[use])
            continue;
        text_format(out, "%s%s ", separator, labels[use]);
        text_duration(out, budget->times[use], " ");
        if (use == USE_START_UP && budget->start_up_builds) {
            text_add(out, " (builds ");
            text_duration(out, budget->start_up_builds, " ");
            text_char(out, ')');
        }
        separator = ", ";
    }
}

void text_bottleneck(struct text *out, const struct budget *budget, unsigned line)
{
    if (line == 0)
        text_headline(out, budget);
    else if (line == 1)
        text_steady_state(out, budget);
    else
        text_set_apart(out, budget);
}
