#include <unistd.h>

#include "cli/commands/command.h"

enum { WIDTH = 88 };

static void print_wrapped(struct text *out, const char *text)
{
    while (*text) {
        size_t length = strlen(text);
        if (length > WIDTH)
            length = (const char *)memrchr(text, ' ', WIDTH) - text;
        text_bytes(out, text, length);
        text_end_line(out);
        text += length + (text[length] == ' ');
    }
}

static void print_example(struct text *out, enum colour colour, const char *title, const char *code)
{
    text_end_line(out);
    text_colour(out, colour);
    text_add(out, title);
    text_colour(out, PLAIN);
    text_end_line(out);
    for (const char *end; (end = strchr(code, '\n')); code = end + 1)
        text_format(out, "    %.*s\n", (int)(end - code), code);
}

static void explain(struct text *out, const struct rule *rule)
{
    text_colour(out, BOLD);
    text_format(out, "%s[%s]", severity_names[rule->severity], rule->id);
    text_colour(out, PLAIN);
    text_format(out, ": %s\n\n", rule->summary);
    print_wrapped(out, rule->explanation);
    print_example(out, RED, "Wrong:", rule->wrong);
    print_example(out, GREEN, "Right:", rule->right);
}

static int run(struct options *options, enum view_format format, struct error *error)
{
    (void)format;
    const struct rule *rule = options->operand ? rule_find(options->operand, error) : NULL;
    if (options->operand && !rule)
        return EXIT_TOOL_FAILED;
    struct text out = text_to_file(STDOUT_FILENO);
    if (rule)
        explain(&out, rule);
    for (size_t i = 0; !rule && i < rule_count; i++)
        text_format(&out, "%-19s %-8s %s\n", rules[i]->id, severity_names[rules[i]->severity],
                    rules[i]->summary);
    text_free(&out);
    return EXIT_SUCCESS;
}

const struct cli_command command_rules = {
    .syntax = {"rules", 0, false},
    .summary = "list the rules of `check`, or explain one",
    .usage = "[RULE]",
    .description = "With a rule's id, explains it with a wrong and a right example.\n",
    .examples = "  xputrace rules\n"
                "  xputrace rules use-after-free\n",
    .run = run,
};
