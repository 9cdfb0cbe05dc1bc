#include "views/diff/thresholds.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/nearest.h"

// clang-format off
const struct metric_row metrics[] = {
    {"calls", "calls", UNIT_COUNT, TABLE_OF_CALLS, FIGURE_COUNT},
    {"failed-calls", "failed_calls", UNIT_COUNT, TABLE_OF_CALLS, FIGURE_AMOUNT},
    {"launches", "launches", UNIT_COUNT, TABLE_OF_KERNELS, FIGURE_COUNT},
    {"transfers", "transfers", UNIT_COUNT, TABLE_OF_TRANSFERS, FIGURE_COUNT},
    {"bytes", "bytes", UNIT_BYTES, TABLE_OF_TRANSFERS, FIGURE_AMOUNT},
    {"peak-memory", "peak_bytes", UNIT_BYTES, DIFF_TABLES, 0},
    {"wall-time", "wall_ns", UNIT_TIME, DIFF_TABLES, 0},
    {"steady-time", "steady_ns", UNIT_TIME, DIFF_TABLES, 0},
    {"kernel-time", "kernel_ns", UNIT_TIME, TABLE_OF_KERNELS, FIGURE_TIME},
    {"transfer-time", "transfer_ns", UNIT_TIME, TABLE_OF_TRANSFERS, FIGURE_TIME},
    {"wait-time", "host_wait_ns", UNIT_TIME, DIFF_TABLES, 0},
    {"new-findings", NULL, UNIT_COUNT, DIFF_TABLES, 0},
    {"new-errors", NULL, UNIT_COUNT, DIFF_TABLES, 0},
    {"parting", NULL, UNIT_COUNT, DIFF_TABLES, 0},
};
// clang-format on

static bool parse_metric(struct threshold *threshold, const char *name, struct error *error)
{
    struct nearest nearest = {.typed = name};
    for (threshold->metric = 0; threshold->metric < METRICS; threshold->metric++) {
        if (strcasecmp(name, metrics[threshold->metric].name) == 0)
            return true;
        nearest_offer(&nearest, metrics[threshold->metric].name);
    }
    return error_set(error,
                     "'%.100s' is no metric; the nearest is %s, and `xputrace diff --help` lists "
                     "them",
                     name, nearest.word);
}

static bool parse_growth(struct threshold *threshold, const char *amount, struct error *error)
{
    static const char *const examples[] = {"0, 100 or 10%", "4096, 1MiB or 10%", "5ms or 10%"};
    const struct metric_row *metric = &metrics[threshold->metric];
    char *number = memory_string(amount), *last = number + strlen(number) - (*number != 0);
    if ((threshold->is_percent = *last == '%'))
        *last = '\0';
    bool is_read = quantity_parse(number, threshold->is_percent ? UNIT_COUNT : metric->unit,
                                  &threshold->growth);
    free(number);
    if (is_read)
        return true;
    return error_set(error, "'%.100s' is no growth of %s, such as %s", amount, metric->name,
                     examples[metric->unit]);
}

static char *trim(char *string)
{
    for (size_t length = strlen(string); length && isspace((unsigned char)string[length - 1]);)
        string[--length] = '\0';
    return string + strspn(string, " ");
}

static bool begins_growth(const char *sign)
{
    const char *next = sign + 1 + strspn(sign + 1, " +-.");
    return *sign == '>' && isdigit((unsigned char)*next);
}

/* Where the bracket that opens here is closed; the same place if it is none, or is never closed. */
static char *skip_brackets(char *open)
{
    size_t depth = 0;
    for (char *at = open; *at && strchr("<(", *open) && !begins_growth(at); at++) {
        depth += *at == '<' || *at == '(';
        if ((*at == '>' || *at == ')') && --depth == 0)
            return at;
    }
    return open;
}

/* As strsep(), but the commas and brackets of a C++ name, as in `scale<float, 4>`, are its own. */
static char *split(char **rest, char separator)
{
    char *first = *rest, *at = first;
    while (*at && *at != separator)
        at = skip_brackets(at) + 1;
    *rest = *at ? at + 1 : NULL;
    *at = '\0';
    return first;
}

static bool parse_one(struct threshold *threshold, char *text, struct error *error)
{
    char *amount = text;
    text = split(&amount, '>');
    const char *name = trim(strsep(&text, ":"));
    if (!parse_metric(threshold, name, error))
        return false;
    if (text && metrics[threshold->metric].table == DIFF_TABLES)
        return error_set(error, "%s has no rows for a pattern to choose", name);
    threshold->pattern = text ? memory_string(trim(text)) : NULL;
    return !amount || parse_growth(threshold, amount, error);
}

bool thresholds_parse(threshold_list *thresholds, const char *list, struct error *error)
{
    char *copy = memory_string(list), *rest = copy;
    bool is_parsed = true;
    while (is_parsed && rest) {
        char *text = trim(split(&rest, ','));
        ARRAY_PUSH(*thresholds, (struct threshold){.text = memory_string(text)});
        is_parsed = parse_one(&ARRAY_LAST(*thresholds), text, error);
    }
    free(copy);
    return is_parsed;
}

void thresholds_free(threshold_list *thresholds)
{
    ARRAY_EACH(threshold, *thresholds) {
        free(threshold->text);
        free(threshold->pattern);
    }
    ARRAY_FREE(*thresholds);
}
