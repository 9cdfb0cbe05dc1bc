#include "cli/commands/command.h"
#include "cli/source.h"

static int run(struct options *options, enum view_format format, struct error *error)
{
    if (!options->format) {
        error_set(error, "export needs --format; this xputrace has jsonl");
        return EXIT_TOOL_FAILED;
    }
    struct source_plan plan = {.command = "export", .format = format, .stacks = STACKS_OBJECTS};
    return source_show(options, plan, jsonl_view_new, error);
}

const struct cli_command command_export = {
    .syntax = {"export", FOR_PROGRAMS | FOR_VIEWS | FOR_FORMATS, false},
    .summary = "the whole recording, for other tools",
    .usage = "--format FORMAT " SOURCE_USAGE,
    .description =
        "jsonl is one JSON object for each call, in order of entry, with every argument.\n",
    .examples = "  xputrace export --format jsonl xputrace.data | jq 'select(.name == "
                "\"clCreateBuffer\").args'\n"
                "  xputrace export --format jsonl -o calls.jsonl -- ./app\n",
    .formats = 1 << FORMAT_JSONL,
    .run = run,
};
