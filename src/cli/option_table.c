#include "cli/option_table.h"

#include <ctype.h>
#include <stddef.h>
#include <strings.h>

#include "cli/launch/hooks.h"
#include "cli/rcp_rules.h"

#define STACK_CHOICES "none, objects, commands, all"
#define SPLIT_CHOICES "shape, size, device, queue, range, context"
#define WEIGHT_CHOICES "host, device"
#define FAIL_ON_CHOICES "error, warning, advice, never"
#define HALT_CHOICES "end, stop"

/* Its place among the words, or -1 with an error that lists them. */
static int choose(const char *value, const char *words, struct error *error)
{
    int index = 0;
    for (const char *word = words; *word; index++) {
        size_t length = strcspn(word, ",");
        if (strlen(value) == length && strncasecmp(word, value, length) == 0)
            return index;
        word += length + strspn(word + length, ", ");
    }
    error_set(error, "'%.100s' is none of %s", value, words);
    return -1;
}

static bool set_stacks(struct options *options, const char *value, struct error *error)
{
    return (options->stack_level = choose(value, STACK_CHOICES, error)) >= 0;
}

static bool set_split(struct options *options, const char *value, struct error *error)
{
    options->split = SPLIT_SHAPE + choose(value, SPLIT_CHOICES, error);
    return options->split != SPLIT_NONE;
}

static bool set_weight(struct options *options, const char *value, struct error *error)
{
    int choice = choose(value, WEIGHT_CHOICES, error);
    options->weighs_device = choice == 1;
    return options->has_weight = choice >= 0;
}

static bool set_apis(struct options *options, const char *value, struct error *error)
{
    char *copy = memory_string(value), *rest = copy;
    bool known = true;
    while (known && rest)
        known = choose(strsep(&rest, ","), HOOK_API_NAMES, error) >= 0;
    free(copy);
    free(options->apis);
    options->apis = memory_string(value);
    for (char *letter = options->apis; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return known && (strlen(value) < NAME_SIZE || error_set(error, "the list is too long"));
}

static bool set_job(struct options *options, const char *value, struct error *error)
{
    options->job = value;
    return strlen(value) < NAME_SIZE ||
           error_set(error, "a name has at most %d bytes", NAME_SIZE - 1);
}

/* A rule's id, a severity, or "all". */
static bool add_rules(uint64_t *set, const char *word, struct error *error)
{
    uint64_t named = 0;
    const struct rule *rule = rule_find(word, error);
    for (size_t i = 0; i < rule_count; i++)
        if (rules[i] == rule || strcasecmp(word, "all") == 0 ||
            strcasecmp(word, severity_names[rules[i]->severity]) == 0)
            named |= UINT64_C(1) << i;
    *set |= named;
    return named;
}

static bool parse_rules(const char *list, uint64_t *set, struct error *error)
{
    char *copy = memory_string(list), *rest;
    bool known = true;
    for (char *word = strtok_r(copy, ", ", &rest); known && word;
         word = strtok_r(NULL, ", ", &rest))
        known = add_rules(set, word, error);
    free(copy);
    return known && (*set || error_set(error, "no rule is named"));
}

/* Before any --disable, it chooses the only rules; after one, it takes some back. */
static bool enable(struct options *options, const char *value, struct error *error)
{
    uint64_t set = 0;
    if (!options->has_chosen_rules)
        options->disabled_rules = UINT64_MAX;
    options->has_chosen_rules = true;
    bool parsed = parse_rules(value, &set, error);
    options->disabled_rules &= ~set;
    return parsed;
}

static bool disable(struct options *options, const char *value, struct error *error)
{
    uint64_t set = 0;
    options->has_chosen_rules = true;
    bool parsed = parse_rules(value, &set, error);
    options->disabled_rules |= set;
    return parsed;
}

static bool choose_rcp_rules(struct options *options, const char *value, struct error *error)
{
    options->has_chosen_rules = true;
    return rcp_rules_load(value, &options->disabled_rules, error);
}

static bool set_fail_on(struct options *options, const char *value, struct error *error)
{
    int choice = choose(value, FAIL_ON_CHOICES, error);
    options->never_fails = choice == SEVERITIES;
    options->fail_on = choice;
    return choice >= 0;
}

static bool add_thresholds(struct options *options, const char *value, struct error *error)
{
    return thresholds_parse(&options->thresholds, value, error);
}

static bool set_error_status(struct options *options, const char *value, struct error *error)
{
    enum { LAST_STATUS = 255 };
    char *end;
    long status = strtol(value, &end, 10);
    options->error_status = (int)status;
    return (end != value && !*end && status >= 0 && status <= LAST_STATUS) ||
           error_set(error, "'%.100s' is no number from 0 to %d", value, LAST_STATUS);
}

static bool set_halt(struct options *options, const char *value, struct error *error)
{
    options->halt = HALT_END + (value ? choose(value, HALT_CHOICES, error) : 0);
    return options->halt != HALT_NEVER;
}

static bool add_suppressions(struct options *options, const char *value, struct error *error)
{
    return suppressions_load(&options->suppressions, value, error);
}

static bool generate_suppressions(struct options *options, const char *value, struct error *error)
{
    (void)error;
    options->suppressions_output = value;
    return options->generates_suppressions = true;
}

static bool add_baseline(struct options *options, const char *value, struct error *error)
{
    return baseline_load(&options->baseline, value, error);
}

static bool skip_frames(struct options *options, const char *value, struct error *error)
{
    (void)error;
    frame_filter_skip(options->frames, value);
    return true;
}

static bool own_frames(struct options *options, const char *value, struct error *error)
{
    (void)error;
    frame_filter_own(options->frames, value);
    return true;
}

static bool set_max_size(struct options *options, const char *value, struct error *error)
{
    double bytes;
    if (!quantity_parse(value, UNIT_BYTES, &bytes) || bytes < 1)
        return error_set(error, "'%.100s' is no size, such as 200M or 1.5GiB", value);
    options->max_size = (int64_t)bytes;
    return true;
}

/* A bare number is of seconds, as the log shows them. */
static bool read_time(const char *value, int64_t *time, struct error *error)
{
    char *seconds = memory_format("%ss", value);
    double nanoseconds, count;
    bool is_read = quantity_parse(quantity_parse(value, UNIT_COUNT, &count) ? seconds : value,
                                  UNIT_TIME, &nanoseconds);
    free(seconds);
    if (is_read)
        *time = (int64_t)(nanoseconds + 0.5);
    return is_read || error_set(error, "'%.100s' is no time, such as 1.5, 200ms or 10min", value);
}

static bool read_span(const char *value, int64_t *time, struct error *error)
{
    return read_time(value, time, error) && (*time || error_set(error, "it must be more than 0"));
}

/* A delay of 0 asks for nothing, so it needs no program. */
static bool set_delay(struct options *options, const char *value, struct error *error)
{
    bool is_read = read_time(value, &options->delay, error);
    if (options->delay && !options->program_option)
        options->program_option = "delay";
    return is_read;
}

static bool set_duration(struct options *options, const char *value, struct error *error)
{
    return read_span(value, &options->duration, error);
}

static bool set_from(struct options *options, const char *value, struct error *error)
{
    return read_time(value, &options->selection.from, error);
}

static bool set_to(struct options *options, const char *value, struct error *error)
{
    return read_span(value, &options->selection.to, error);
}

static bool set_least_duration(struct options *options, const char *value, struct error *error)
{
    return read_time(value, &options->selection.least_duration, error);
}

static bool add_pids(struct options *options, const char *value, struct error *error)
{
    return number_set_parse(&options->selection.pids, value, error);
}

static bool add_tids(struct options *options, const char *value, struct error *error)
{
    return number_set_parse(&options->selection.tids, value, error);
}

static bool add_ranks(struct options *options, const char *value, struct error *error)
{
    return number_set_parse(&options->selection.ranks, value, error);
}

/* Its items are judged when the filter is made. */
static bool add_list(option_lists *lists, const char *value, struct error *error)
{
    ARRAY_PUSH(*lists, value);
    return *value || error_set(error, "needs a value that is not empty");
}

static bool add_functions(struct options *options, const char *value, struct error *error)
{
    return add_list(&options->selection.functions, value, error);
}

static bool add_classes(struct options *options, const char *value, struct error *error)
{
    return add_list(&options->selection.classes, value, error);
}

static bool add_objects(struct options *options, const char *value, struct error *error)
{
    return add_list(&options->selection.objects, value, error);
}

#define STORE(field) .offset = offsetof(struct options, field)

// clang-format off
const struct option_row option_rows[] = {
    {"output", 'o', FOR_RECORD, "DIR", "record into DIR, not xputrace.data", STORE(output)},
    {"output", 'o', FOR_VIEWS, "FILE", "write to FILE", STORE(output)},
    {"format", 0, FOR_FORMATS, "FORMAT", "one of those above", STORE(format)},
    {"follow", 'f', FOR_LOG, NULL, "go on while the recording is being written", STORE(follows)},
    {"verbose", 'v', FOR_LOG | FOR_TABLES | FOR_GATES, NULL, "cut nothing short", STORE(shows_all)},
    {"addresses", 0, FOR_LOG, NULL, "show addresses in place of objects' numbers", STORE(shows_addresses)},
    {"by", 0, FOR_SUMMARY, "WHAT", "split rows by shape, size, device, queue, range or context", .set = set_split, .choices = SPLIT_CHOICES},
    {"weight", 0, FOR_EXPORTS, "TIME", "what a folded stack weighs: host (the default) or device time", .set = set_weight, .choices = WEIGHT_CHOICES},
    {"help", 'h', ~0U, NULL, "show this", STORE(wants_help)},

    {"enable", 0, FOR_FINDINGS | FOR_DIFF, "RULES", "use only these rules or severities; after --disable, these too", .set = enable, .heading = "Findings and their lines"},
    {"disable", 0, FOR_FINDINGS | FOR_DIFF, "RULES", "leave these rules or severities out", .set = disable},
    {"rcp-rules", 0, FOR_FINDINGS | FOR_DIFF, "FILE", "choose rules by a rules file of RCP's analyzer", .set = choose_rcp_rules},
    {"suppressions", 0, FOR_FINDINGS | FOR_DIFF, "FILE", "hide the findings that FILE names", .set = add_suppressions},
    {"no-default-suppressions", 0, FOR_FINDINGS, NULL, "also show what frameworks keep until exit", STORE(skips_default_suppressions)},
    {"gen-suppressions", 0, FOR_GATES, "[=FILE]", "write suppressions for all findings", .set = generate_suppressions},
    {"baseline", 0, FOR_FINDINGS, "FILE", "hide the findings of an earlier --format json", .set = add_baseline},
    {"skip-frames", 0, FOR_FINDINGS | FOR_SUMMARY | FOR_DIFF, "PATTERN", "this function, file or module is not your own code", .set = skip_frames},
    {"own", 0, FOR_FINDINGS | FOR_SUMMARY | FOR_DIFF, "PATTERN", "this function, file or module is your own code", .set = own_frames},
    {"fail-on", 0, FOR_GATES, "SEVERITY", "fail on error (the default), warning, advice, or never", .set = set_fail_on, .choices = FAIL_ON_CHOICES},
    {"fail-if", 0, FOR_DIFF, "CONDITIONS", "fail if one of these holds; with commas between", .set = add_thresholds},
    {"error-exitcode", 0, FOR_FINDINGS | FOR_DIFF, "N", "fail with status N, not 1", .set = set_error_status},
    {"allow-incomplete", 0, FOR_GATES | FOR_DIFF, NULL, "pass although calls were lost or a hook failed", STORE(allows_incomplete)},
    {"halt-on-error", 0, FOR_FINDINGS, "[=stop]", "end the program before a faulty call, or stop it for gdb", .set = set_halt, .choices = HALT_CHOICES, .needs_program = true},

    {"pid", 0, FOR_VIEWS, "LIST", "show only these processes", .set = add_pids, .heading = "Filters"},
    {"tid", 0, FOR_VIEWS, "LIST", "show only these threads", .set = add_tids},
    {"function", 0, FOR_VIEWS, "PATTERNS", "show only calls of these functions, such as 'clEnqueue*'", .set = add_functions},
    {"class", 0, FOR_VIEWS, "CLASSES", "show only calls of these classes, such as memory,launch", .set = add_classes},
    {"object", 0, FOR_VIEWS, "OBJECTS", "show only the life of these objects, such as 'buffer#3'", .set = add_objects},
    {"from", 0, FOR_VIEWS, "TIME", "show only calls from this time on", .set = set_from},
    {"to", 0, FOR_VIEWS, "TIME", "show only calls up to this time", .set = set_to},
    {"failed", 0, FOR_VIEWS, NULL, "show only calls that failed", STORE(selection.only_failed)},
    {"slower-than", 0, FOR_VIEWS, "TIME", "show only calls that took longer", .set = set_least_duration},
    {"ranks", 0, FOR_PROGRAMS, "LIST", "record or show only these ranks, such as 0,13,20-29", .set = add_ranks},

    {"keep", 0, FOR_VIEWS, "DIR", "keep the program's recording in DIR", STORE(keep), .needs_program = true, .heading = "Recording"},
    {"api", 0, FOR_PROGRAMS, "LIST", "only these APIs: " HOOK_API_NAMES, .set = set_apis, .choices = HOOK_API_NAMES},
    {"stacks", 0, FOR_PROGRAMS, "WHERE", "take stacks at none, objects, commands or all", .set = set_stacks, .choices = STACK_CHOICES, .needs_program = true},
    {"no-device-times", 0, FOR_PROGRAMS, NULL, "do not measure when the device ran each command", STORE(skips_device_times), .needs_program = true},
    {"no-fold", 0, FOR_PROGRAMS, NULL, "record each repeated poll and getter, not only their count", STORE(records_repeats), .needs_program = true},
    {"delay", 0, FOR_PROGRAMS, "TIME", "start to record after this time", .set = set_delay},
    {"duration", 0, FOR_PROGRAMS, "TIME", "record for this long; the program runs on", .set = set_duration, .needs_program = true},
    {"capture-range", 0, FOR_PROGRAMS, "NAME", "record only inside this NVTX range", STORE(capture_range), .needs_program = true},
    {"paused", 0, FOR_PROGRAMS, NULL, "record nothing until `xputrace resume`", STORE(starts_paused), .needs_program = true},
    {"max-size", 0, FOR_PROGRAMS, "SIZE", "keep only the newest calls that fit in SIZE", .set = set_max_size, .needs_program = true},
    {"no-compress", 0, FOR_PROGRAMS, NULL, "leave the recording as it was written", STORE(skips_packing), .needs_program = true},
    {"no-cache", 0, FOR_PROGRAMS, NULL, "leave no cache of a rank's summary and findings, and use none", STORE(skips_cache)},
    {"buffer-dir", 0, FOR_RECORD, "DIR", "record in DIR on this node, and move finished parts", STORE(buffer_folder), .needs_program = true},
    {"job", 0, FOR_PROGRAMS, "NAME", "join the recording of other launchers of this job", .set = set_job},
    {"require-calls", 0, FOR_PROGRAMS, NULL, "fail if no GPU call was recorded", STORE(requires_calls)},
};
// clang-format on

const size_t option_row_count = COUNT_OF(option_rows);
