/* What sycl-trace and sycl-sanitize share: LLVM's kind of command line, and a run in lockstep. */
#ifndef CLI_COMMANDS_SYCL_TOOLS_H
#define CLI_COMMANDS_SYCL_TOOLS_H

#include "cli/commands/command.h"
#include "views/sycl_trace/sycl_trace.h"

enum { SYCL_TOOL_BAD_USAGE = 1, SYCL_TOOL_FAILED = 255 };

struct sycl_tool {
    char **program;
    const char *shown;    /* the APIs whose calls are printed, with commas between */
    const char *recorded; /* those, and what the checks need */
    enum trace_style style;
    bool verifies, aborts;
    struct usm_options usm;
    int file; /* standard output, in order with the program's own; or standard error */
};

/* An option's name and what follows it, without its one or two dashes. NULL where the options end;
 * `*arguments` is then at the program. */
const char *sycl_tool_next_option(char ***arguments);
/* For an option that is not the command's own: prints help or the version, or refuses it. Returns
 * the exit status, or -1 if the option changes nothing. */
int sycl_tool_other_option(const struct cli_command *command, const char *option,
                           struct error *error);
/* Returns the exit status, or ends this process by the signal that ended the program. */
int sycl_tool_run(const struct cli_command *command, const struct sycl_tool *tool,
                  struct error *error);

#endif
