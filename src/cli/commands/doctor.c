#include <unistd.h>

#include "cli/commands/command.h"
#include "cli/launch/hooks.h"
#include "cli/launch/launcher.h"
#include "cli/probes.h"
#include "views/completeness.h"

static void print_verdict(struct text *out, enum colour colour, const char *verdict,
                          const char *advice)
{
    text_add(out, "  ");
    text_colour(out, colour);
    text_add(out, verdict);
    text_colour(out, PLAIN);
    if (advice) {
        text_add(out, ": ");
        text_safe(out, advice);
    }
    text_end_line(out);
}

/* The probe's own recording shows whether the hook got in. */
static void judge(struct text *out, const struct probe *probe, struct recording *recording)
{
    ARRAY_EACH(entry, recording->processes) {
        struct process *process = *entry;
        process_learn(process);
        ARRAY_EACH(own, process->schemas) {
            const struct schema *schema = (*own)->schema;
            if (strcmp(schema->api, probe->api) != 0)
                continue;
            if (process->problems.count) {
                print_verdict(out, YELLOW, "can be traced in part", process->problems.items[0]);
                return;
            }
            if (*schema->version)
                text_format(out, "  version %s\n", schema->version);
            print_verdict(out, GREEN, "can be traced", NULL);
            return;
        }
    }
    print_verdict(out, RED, "cannot be traced", probe->if_not_attached);
}

/* Each probe is a traced program of its own, since a driver may crash, and only a real run tells.
 */
static bool examine(struct text *out, const struct probe *probe, struct error *error)
{
    text_colour(out, BOLD);
    text_add(out, probe->title);
    text_colour(out, PLAIN);
    text_end_line(out);
    text_flush(out);
    char *arguments[] = {"/proc/self/exe", "doctor", (char *)probe->api, NULL};
    struct options options = {.program = arguments, .stack_level = -1};
    struct launcher launcher;
    struct recording *recording = NULL;
    if (launcher_start(&launcher, &options, (struct launch_plan){.is_disposable = true}, error) &&
        launcher_wait(&launcher, true))
        recording = recording_open(launcher.folder, error);
    if (recording && launcher.status == PROBE_ABSENT)
        print_verdict(out, DIM, "not found", probe->if_absent);
    else if (recording && launcher.status)
        print_verdict(out, RED, "its library failed when it was loaded",
                      "check the driver's installation");
    else if (recording)
        judge(out, probe, recording);
    launcher_free(&launcher);
    recording_close(recording);
    return !error->message[0];
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    (void)format;
    for (size_t i = 0; options->operand && i < probe_count; i++)
        if (strcmp(probes[i].api, options->operand) == 0)
            return probe_run(&probes[i]);
    char *recorder = options->operand ? NULL : hooks_find_recorder(error);
    if (options->operand)
        error_set(error, "doctor takes no operand");
    if (!recorder)
        return EXIT_TOOL_FAILED;
    struct text out = text_to_file(STDOUT_FILENO);
    text_add(&out, "xputrace " XPUTRACE_VERSION ", with the recorder ");
    text_safe(&out, recorder);
    text_add(&out, "\n\n");
    bool examined = true;
    for (size_t i = 0; examined && i < probe_count; i++)
        examined = examine(&out, &probes[i], error);
    text_free(&out);
    free(recorder);
    return examined ? EXIT_SUCCESS : EXIT_TOOL_FAILED;
}

const struct cli_command command_doctor = {
    .syntax = {"doctor", 0, false},
    .summary = "which runtimes are here, and which can be traced",
    .usage = "",
    .description = "Loads each runtime under the recorder, as a program started from this shell "
                   "would, and says\n"
                   "what to do about those that cannot be traced.\n",
    .examples = "  xputrace doctor\n"
                "  LD_LIBRARY_PATH=/opt/intel/oneapi/compiler/latest/lib xputrace doctor\n",
    .run = run,
};
