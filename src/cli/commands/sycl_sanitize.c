#include <unistd.h>

#include "cli/commands/sycl_tools.h"

static int run(char **arguments, struct error *error)
{
    for (const char *option; (option = sycl_tool_next_option(&arguments));) {
        int status = sycl_tool_other_option(&command_sycl_sanitize, option, error);
        if (status >= 0)
            return status;
    }
    struct sycl_tool tool = {.program = arguments,
                             .shown = "",
                             .recorded = "sycl,ur",
                             .verifies = true,
                             .aborts = true,
                             .usm.reports_leaks = true,
                             .file = STDERR_FILENO};
    return sycl_tool_run(&command_sycl_sanitize, &tool, error);
}

const struct cli_command command_sycl_sanitize = {
    .syntax = {.name = "sycl-sanitize"},
    .summary = "the command line and the output of Intel's sycl-sanitize",
    .usage = "PROGRAM [ARGS...]",
    .description =
        "Aborts a SYCL program before a call that uses a USM pointer wrongly. At its exit, lists\n"
        "what it never freed, with status 255. Both go to standard error. `xputrace check` finds\n"
        "more.\n",
    .examples = "  xputrace sycl-sanitize ./app\n",
    .run_unparsed = run,
};
