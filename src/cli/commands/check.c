#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/list.h"
#include "cli/commands/command.h"
#include "cli/launch/job.h"
#include "cli/read/gather.h"
#include "views/completeness.h"
#include "views/findings/findings.h"

enum { ADVICE_SHOWN = 10 };

static bool save_suppressions(const char *pattern, const struct verdict *verdict,
                              struct error *error)
{
    char *path = job_expand_path(pattern, error);
    if (!path)
        return false;
    struct text out = text_to_file(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    bool saved = out.file >= 0;
    if (saved) {
        findings_write_suppressions(&out, verdict);
        text_free(&out);
        saved = close(out.file) == 0 && !out.write_errno;
        errno = out.write_errno ? out.write_errno : errno;
    }
    if (!saved)
        error_from_errno(error, "cannot write %s", path);
    free(path);
    return saved;
}

static void write_findings(struct source *source, const struct verdict *verdict)
{
    const struct options *options = source->options;
    if (options->generates_suppressions && !options->suppressions_output)
        findings_write_suppressions(&source->out, verdict);
    else if (source->plan.format == FORMAT_JSON)
        findings_write_json(&source->out, verdict, source->recording);
    else if (source->plan.format == FORMAT_SARIF)
        findings_write_sarif(&source->out, verdict, source->recording);
    else if (recording_calls(source->recording))
        findings_write_text(&source->out, verdict,
                            (struct text_limits){.advice = options->shows_all ? 0 : ADVICE_SHOWN,
                                                 .is_verbose = options->shows_all});
}

static bool leaves_sycl_unchecked(const char *apis)
{
    return apis && list_contains(apis, ',', "sycl") && !list_contains(apis, ',', "ur");
}

/* "No findings" would be taken for a pass. */
static void warn_of_apis(const struct source *source)
{
    bool is_unchecked = leaves_sycl_unchecked(source->options->apis);
    ARRAY_EACH(launch, source->recording->launches)
        is_unchecked |= leaves_sycl_unchecked((*launch)->page.apis);
    if (!is_unchecked)
        return;
    struct text out = text_to_file(STDERR_FILENO);
    text_begin_message(&out, YELLOW, "warning: ");
    text_add(&out, "--api left out ur, without which a SYCL program is not checked\n");
    text_free(&out);
}

static int judge(const struct source *source, const struct verdict *verdict, struct error *error)
{
    const struct options *options = source->options;
    for (int severity = 0; severity <= (int)options->fail_on && !options->never_fails; severity++)
        if (verdict->counts[severity])
            return options->error_status;
    if (source->was_halted)
        return options->error_status;
    if (options->allows_incomplete || !recording_has_faults(source->recording))
        return EXIT_SUCCESS;
    error_set(error, "not all calls were checked; --allow-incomplete lets that pass");
    return EXIT_TOOL_FAILED;
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    /* No rule needs device times, so only a recording that is kept is worth their cost. */
    options->skips_device_times |= options->program && !options->keep;
    struct checker *checker = checker_from_options(options);
    struct source_plan plan = {.command = "check",
                               .format = format,
                               .stacks = STACKS_COMMANDS,
                               .reads_along = true,
                               .checker = checker};
    struct source source;
    int status = EXIT_TOOL_FAILED;
    if (source_open(&source, options, plan, error)) {
        struct gathering gathering = {0};
        gather(&gathering, &source, checker, NULL);
        const struct verdict *verdict = checker_verdict(checker);
        warn_of_apis(&source);
        write_findings(&source, verdict);
        if (!options->suppressions_output ||
            save_suppressions(options->suppressions_output, verdict, error))
            status = judge(&source, verdict, error);
        gathering_free(&gathering);
    }
    status = source_close(&source, status, error);
    checker_free(checker);
    return status;
}

const struct cli_command command_check = {
    .syntax = {"check", FOR_PROGRAMS | FOR_VIEWS | FOR_FORMATS | FOR_FINDINGS | FOR_GATES, false},
    .summary = "leaks, use after free, overruns, races and advice, at your source line",
    .usage = SOURCE_USAGE,
    .description = "Reports what is wrong, and fails with status 1 on an error. `xputrace rules` "
                   "lists what it\n"
                   "looks for. Build with -g for source lines.\n",
    .examples = "  xputrace check -- ./app\n"
                "  xputrace check --disable advice --format sarif -o findings.sarif -- ctest\n"
                "  xputrace check --halt-on-error=stop -- ./app\n",
    .formats = 1 << FORMAT_TEXT | 1 << FORMAT_JSON | 1 << FORMAT_SARIF,
    .run = run,
};
