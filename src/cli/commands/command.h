/* One command of xputrace. Each is a file, and a row in command.c. */
#ifndef CLI_COMMANDS_COMMAND_H
#define CLI_COMMANDS_COMMAND_H

#include "cli/options.h"
#include "views/view.h"

struct cli_command {
    struct command_syntax syntax;
    const char *summary, *usage, *description, *examples;
    /* A bit for each view_format that it has; the lowest is its default. */
    unsigned formats;
    /* Returns the exit status. A message in `error` is printed. */
    int (*run)(struct options *options, enum view_format format, struct error *error);
    /* In place of `run`, for a command that has another tool's options, and its own help. */
    int (*run_unparsed)(char **arguments, struct error *error);
};

extern const struct cli_command command_run, command_record, command_pause, command_resume,
    command_log, command_summary, command_check, command_export, command_report, command_diff,
    command_rules, command_doctor, command_sycl_trace, command_sycl_sanitize;

extern const struct cli_command *const cli_commands[];
extern const size_t cli_command_count;
extern const char *const format_names[FORMATS];

/* With commas between. */
void command_print_formats(struct text *out, const struct cli_command *command);

#define SOURCE_USAGE "[OPTIONS] RECORDING | [OPTIONS] -- PROGRAM [ARGS...]"

static inline struct checker *checker_from_options(struct options *options)
{
    return checker_new(&(struct checker_options){options->disabled_rules, options->frames,
                                                 &options->suppressions, &options->baseline,
                                                 options->skips_default_suppressions});
}

#endif
