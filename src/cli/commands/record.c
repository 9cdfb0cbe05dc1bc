#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/read/cache.h"
#include "cli/read/source.h"
#include "format/chunks.h"
#include "views/completeness.h"

/* Without reading the calls: a process has a chunk once it has made one. */
static bool has_calls(struct recording *recording)
{
    bool found = false;
    ARRAY_EACH(process, recording->processes) {
        struct chunk chunk = chunk_map_next(*process, &(struct chunk_place){0});
        found |= chunk.header != NULL;
        chunk_unmap(&chunk);
        process_learn_problems(*process);
    }
    return found;
}

/* Says nothing if all went well. */
static int report(const struct launcher *launcher, const struct options *options,
                  struct error *error)
{
    if (!recording_check_format(launcher->folder, error))
        return EXIT_TOOL_FAILED;
    struct recording *recording = launcher_open_own(launcher);
    bool recorded = has_calls(recording);
    struct text out = text_to_file(STDERR_FILENO);
    text_faults(&out, recording);
    if (!recorded)
        source_explain_silence(&out, recording);
    text_free(&out);
    if (!options->skips_cache)
        cache_leave(recording, options->frames);
    recording_close(recording);
    return recorded || !options->requires_calls ? EXIT_SUCCESS : EXIT_TOOL_FAILED;
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    (void)format;
    if (!options->program) {
        error_set(error, "record needs a program; `xputrace record --help` has examples");
        return EXIT_TOOL_FAILED;
    }
    struct launcher launcher;
    int status = EXIT_TOOL_FAILED;
    struct launch_plan plan = {.folder = options->output ? options->output : "xputrace.data",
                               .stacks = STACKS_OBJECTS,
                               .may_buffer = true};
    if (launcher_start(&launcher, options, plan, error)) {
        launcher_leave_streams();
        launcher_wait(&launcher, true);
        launcher_finish(&launcher);
        status = report(&launcher, options, error);
    }
    status = launcher.status ? launcher.status : status;
    launcher_free(&launcher);
    return status;
}

const struct cli_command command_record = {
    .syntax = {"record", FOR_PROGRAMS | FOR_RECORD, true},
    .summary = "only record a program, to look at later",
    .usage = "[OPTIONS] [--] PROGRAM [ARGS...]",
    .description =
        "Records every call of the program and of its children into a folder. An earlier "
        "recording\n"
        "there is renamed to DIR.old. The path may have %p (pid), %h (host), %r (rank) and\n"
        "%q{VARIABLE} in it.\n",
    .examples = "  xputrace record -- ./app\n"
                "  xputrace record -o run.%p.data --stacks=commands -- ./app input.dat\n",
    .run = run,
};
