/* The command line. Every option is a row of one table, which also gives each command its help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "format/layout.h"
#include "model/selection.h"
#include "rules/checker.h"
#include "views/diff/thresholds.h"
#include "views/summary/parts.h"

/* Which commands take an option. */
enum option_group {
    FOR_PROGRAMS = 1 << 0, /* any that can run a program */
    FOR_RECORD = 1 << 1,
    FOR_VIEWS = 1 << 2,
    FOR_FORMATS = 1 << 3,
    FOR_LOG = 1 << 4,
    FOR_TABLES = 1 << 5,
    FOR_FINDINGS = 1 << 6,
    FOR_GATES = 1 << 7,
    FOR_EXPORTS = 1 << 8,
    FOR_SUMMARY = 1 << 9,
    FOR_DIFF = 1 << 10, /* which also takes two operands */
};

enum halt { HALT_NEVER, HALT_END, HALT_STOP };

/* Its strings point into argv. */
struct options {
    const char *operand; /* a recording or a rule; may be NULL */
    const char *second_operand;
    char **program;             /* and its arguments; may be NULL */
    const char *program_option; /* the name of the first that needs a program; may be NULL */

    const char *output, *format, *keep, *job;
    char *apis;      /* its own */
    int stack_level; /* -1 leaves it to the command */
    bool wants_help, skips_device_times, records_repeats;
    const char *buffer_folder, *capture_range;
    int64_t max_size, delay, duration; /* bytes and nanoseconds; 0 for none */
    struct selection selection;        /* its ranks also choose which are recorded */
    bool skips_packing, skips_cache, starts_paused;
    bool requires_calls, follows, shows_all, shows_addresses;
    bool has_weight, weighs_device;
    enum split split;

    uint64_t disabled_rules;
    bool has_chosen_rules;
    struct frame_filter *frames;
    struct suppressions suppressions;
    struct baseline baseline;
    enum severity fail_on;
    bool skips_default_suppressions;
    bool never_fails, allows_incomplete, generates_suppressions;
    const char *suppressions_output;
    threshold_list thresholds;
    int error_status;
    enum halt halt;
};

struct command_syntax {
    const char *name;
    unsigned groups;
    bool takes_program; /* its first operand is a program, and ends its options */
};

/* `arguments` come after the command's name in argv. Free `options` either way. */
bool options_parse(struct options *options, const struct command_syntax *syntax, char **arguments,
                   struct error *error);
void options_free(struct options *options);
void options_print_help(struct text *out, unsigned groups);

#endif
