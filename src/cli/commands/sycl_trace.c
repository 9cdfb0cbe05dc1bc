#include <unistd.h>

#include "base/list.h"
#include "cli/commands/sycl_tools.h"

enum mode { MODE_UR, MODE_LEVEL_ZERO, MODE_CUDA, MODE_SYCL, MODE_VERIFY };

/* In the order of `enum mode`, and of `enum trace_style`. */
#define MODE_OPTIONS "ur.call level_zero cuda sycl verify"
#define STYLE_NAMES "compact verbose classic"

static const char *const mode_apis[] = {"ur", "level-zero", "cuda", "sycl"};

static char *list_apis(unsigned modes)
{
    struct text list = {0};
    for (size_t i = 0; i < COUNT_OF(mode_apis); i++)
        if (modes >> i & 1)
            text_format(&list, "%s%s", list.size ? "," : "", mode_apis[i]);
    return text_take(&list);
}

/* Only SYCL's own stream tells of a null pointer. But to fill that stream the runtime makes more
 * calls, which would show in a trace that did not ask for it. */
static unsigned modes_recorded(unsigned modes)
{
    bool shows_calls = modes & (1 << MODE_UR | 1 << MODE_LEVEL_ZERO | 1 << MODE_CUDA);
    if (!(modes >> MODE_VERIFY & 1))
        return modes;
    return modes | 1 << MODE_UR | (shows_calls ? 0 : 1 << MODE_SYCL);
}

/* As sycl_tool_other_option. */
static int take_option(const char *option, struct sycl_tool *tool, unsigned *modes,
                       struct error *error)
{
    int mode = list_find(MODE_OPTIONS, ' ', option);
    const char *style = word_option(option, "print-format");
    if (strcmp(option, "print-format") == 0)
        style = *tool->program ? *tool->program++ : "";
    if (mode >= 0) {
        *modes |= 1U << mode;
        return -1;
    }
    if (!style)
        return sycl_tool_other_option(&command_sycl_trace, option, error);
    int place = list_find(STYLE_NAMES, ' ', style);
    if (place < 0) {
        error_set(error, "--print-format takes compact, verbose or classic, not '%.100s'", style);
        return SYCL_TOOL_BAD_USAGE;
    }
    tool->style = place;
    return -1;
}

static int run(char **arguments, struct error *error)
{
    struct sycl_tool tool = {.program = arguments, .file = STDOUT_FILENO};
    unsigned modes = 0;
    for (const char *option; (option = sycl_tool_next_option(&tool.program));) {
        int status = take_option(option, &tool, &modes, error);
        if (status >= 0)
            return status;
    }
    if (!modes)
        modes = 1 << MODE_UR | 1 << MODE_LEVEL_ZERO | 1 << MODE_CUDA;
    char *shown = list_apis(modes), *recorded = list_apis(modes_recorded(modes));
    tool.shown = shown;
    tool.recorded = recorded;
    tool.verifies = modes >> MODE_VERIFY & 1;
    tool.aborts = tool.usm.is_strict = getenv("SYCL_TRACE_TERMINATE_ON_WARNING") != NULL;
    int status = sycl_tool_run(&command_sycl_trace, &tool, error);
    free(shown);
    free(recorded);
    return status;
}

const struct cli_command command_sycl_trace = {
    .syntax = {.name = "sycl-trace"},
    .summary = "the command line and the output of Intel's sycl-trace",
    .usage = "[OPTIONS] PROGRAM [ARGS...]",
    .description =
        "Prints calls on standard output, in order with the program's own output. With no mode,\n"
        "it shows Unified Runtime, Level Zero and CUDA.\n"
        "\nOptions, with one dash or two:\n"
        "      --ur.call                 Unified Runtime's calls\n"
        "      --level_zero              Level Zero's calls\n"
        "      --cuda                    the CUDA driver's calls\n"
        "      --sycl                    SYCL's queues, tasks and diagnostics\n"
        "      --verify                  wrong uses of USM pointers\n"
        "      --print-format=FORMAT     compact (the default), verbose or classic\n",
    .examples = "  xputrace sycl-trace ./app\n"
                "  xputrace sycl-trace --sycl --verify --print-format=verbose ./app\n",
    .run_unparsed = run,
};
