/* Finds the command, parses its options, runs it, and prints its error. */
#include <locale.h>
#include <strings.h>
#include <unistd.h>

#include "base/nearest.h"
#include "cli/commands/command.h"
#include "cli/launch/child.h"
#include "cli/read/narrowing.h"
#include "views/completeness.h"

static void print_overview(struct text *out)
{
    text_add(out, "Traces and checks SYCL, OpenCL, CUDA and Level Zero programs.\n\n"
                  "Usage: xputrace PROGRAM [ARGS...]\n"
                  "       xputrace COMMAND [OPTIONS] RECORDING\n"
                  "       xputrace COMMAND [OPTIONS] -- PROGRAM [ARGS...]\n\nCommands:\n");
    for (size_t i = 0; i < cli_command_count; i++)
        text_format(out, "  %-14s %s\n", cli_commands[i]->syntax.name, cli_commands[i]->summary);
    text_add(
        out,
        "\nExamples:\n"
        "  xputrace ./app               findings, and where the time went\n"
        "  xputrace log -- ./app        every call, as it happens\n"
        "  xputrace check -- ./app      fail on a leak, an overrun or a race\n"
        "\n`xputrace COMMAND --help` has a command's options; `xputrace --version` the version.\n");
}

static void print_help(struct text *out, const struct cli_command *command)
{
    text_format(out, "Usage: xputrace %s %s\n\n%s", command->syntax.name, command->usage,
                command->description);
    if (command->formats) {
        text_add(out, "\nFormats: ");
        command_print_formats(out, command);
        text_end_line(out);
    }
    text_add(out, "\nOptions:\n");
    options_print_help(out, command->syntax.groups);
    text_format(out, "\nExamples:\n%s", command->examples);
}

static bool choose_format(const struct cli_command *command, const char *name,
                          enum view_format *format, struct error *error)
{
    for (*format = 0; *format < FORMATS; ++*format)
        if (!command->formats || ((command->formats >> *format & 1) &&
                                  (!name || strcasecmp(name, format_names[*format]) == 0)))
            return true;
    struct text names = {0};
    command_print_formats(&names, command);
    error_set(error, "%s has no format '%.100s'; it has %.*s", command->syntax.name, name,
              (int)names.size, names.data);
    text_free(&names);
    return false;
}

static void warn(const struct options *options)
{
    struct text out = text_to_file(STDERR_FILENO);
    narrowing_warn_of_job(options, &out);
    text_free(&out);
}

static int run_command(const struct cli_command *command, char **arguments, struct text *out,
                       struct error *error)
{
    if (command->run_unparsed)
        return command->run_unparsed(arguments, error);
    struct options options;
    enum view_format format;
    int status = EXIT_TOOL_FAILED;
    if (options_parse(&options, &command->syntax, arguments, error) &&
        choose_format(command, options.format, &format, error)) {
        if (options.wants_help)
            print_help(out, command);
        else
            warn(&options);
        status = options.wants_help ? EXIT_SUCCESS : command->run(&options, format, error);
    }
    options_free(&options);
    return status;
}

static const struct cli_command *find_command(const char *name)
{
    for (size_t i = 0; name && i < cli_command_count; i++)
        if (strcmp(cli_commands[i]->syntax.name, name) == 0)
            return cli_commands[i];
    return NULL;
}

/* A word that is no command is a program, unless there is none and it is nearly a command. */
static int run_program(char **arguments, struct text *out, struct error *error)
{
    int status = run_command(&command_run, arguments, out, error);
    struct nearest nearest = {.typed = arguments[0]};
    for (size_t i = 0; i < cli_command_count; i++)
        nearest_offer(&nearest, cli_commands[i]->syntax.name);
    if (status == EXIT_NOT_FOUND && error->message[0] && nearest.distance <= 2 &&
        !strchr(arguments[0], '/'))
        error_set(error,
                  "'%.100s' is no command, and was not found in PATH; the nearest command is '%s'",
                  arguments[0], nearest.word);
    return status;
}

static int dispatch(char **arguments, struct text *out, struct error *error)
{
    const char *first = arguments[0];
    if (!first) {
        out->file = STDERR_FILENO;
        print_overview(out);
        return EXIT_TOOL_FAILED;
    }
    if (find_command(first))
        return run_command(find_command(first), arguments + 1, out, error);
    if (strcmp(first, "--version") == 0)
        text_add(out, "xputrace " XPUTRACE_VERSION "\n");
    else if (strcmp(first, "--help") != 0 && strcmp(first, "-h") != 0 && strcmp(first, "help") != 0)
        return run_program(arguments, out, error);
    else if (find_command(arguments[1]))
        return run_command(find_command(arguments[1]), (char *[]){arguments[1], "--help", NULL} + 1,
                           out, error);
    else
        print_overview(out);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    /* Text from programs is taken as UTF-8, and only this process's own locale is set. */
    setlocale(LC_CTYPE, "C.UTF-8");
    struct error error = {0};
    struct text out = text_to_file(STDOUT_FILENO);
    /* A link with the name of one of Intel's tools is that tool. */
    const struct cli_command *named = argc > 0 ? find_command(basename(argv[0])) : NULL;
    int status = named && named->run_unparsed ? named->run_unparsed(argv + 1, &error)
                                              : dispatch(argv + (argc > 0), &out, &error);
    text_free(&out);
    if (error.message[0]) {
        out = text_to_file(STDERR_FILENO);
        text_begin_message(&out, RED, "error: ");
        text_safe(&out, error.message);
        text_end_line(&out);
        text_free(&out);
    }
    child_pass_on_interrupt();
    return status;
}
