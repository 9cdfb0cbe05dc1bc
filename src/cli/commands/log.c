#include "cli/commands/command.h"
#include "cli/read/source.h"

static int run(struct options *options, enum view_format format, struct error *error)
{
    struct source_plan plan = {
        .command = "log", .format = format, .stacks = STACKS_COMMANDS, .is_live = true};
    return source_show(options, plan, log_view_new, error);
}

const struct cli_command command_log = {
    .syntax = {"log", FOR_PROGRAMS | FOR_VIEWS | FOR_LOG, false},
    .summary = "one line for each call, like strace",
    .usage = SOURCE_USAGE,
    .description = "Prints each call with its arguments, result and duration, in order of entry. "
                   "Calls that a\n"
                   "higher API made are indented below it. Objects are numbered, so two runs can "
                   "be compared.\n"
                   "A program's log is live, and goes to standard error.\n",
    .examples = "  xputrace log -- ./app\n"
                "  xputrace log xputrace.data | less\n"
                "  xputrace log --api ur -o calls.txt -- ./sycl_app\n",
    .run = run,
};
