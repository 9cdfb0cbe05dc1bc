/* The tables of commands and formats, which the man page and the completions are also made from. */
#include "cli/commands/command.h"

const struct cli_command *const cli_commands[] = {
    &command_run,     &command_record, &command_pause,      &command_resume,        &command_log,
    &command_summary, &command_check,  &command_export,     &command_report,        &command_diff,
    &command_rules,   &command_doctor, &command_sycl_trace, &command_sycl_sanitize,
};
const size_t cli_command_count = COUNT_OF(cli_commands);

const char *const format_names[FORMATS] = {
    [FORMAT_TEXT] = "text",   [FORMAT_JSON] = "json",         [FORMAT_CSV] = "csv",
    [FORMAT_SARIF] = "sarif", [FORMAT_PERFETTO] = "perfetto", [FORMAT_CHROME] = "chrome",
    [FORMAT_JSONL] = "jsonl", [FORMAT_SQLITE] = "sqlite",     [FORMAT_FOLDED] = "folded",
    [FORMAT_DOT] = "dot",     [FORMAT_PROGRAMS] = "programs",
};

void command_print_formats(struct text *out, const struct cli_command *command)
{
    const char *separator = "";
    for (size_t i = 0; i < FORMATS; i++) {
        if (command->formats >> i & 1) {
            text_format(out, "%s%s", separator, format_names[i]);
            separator = ", ";
        }
    }
}
