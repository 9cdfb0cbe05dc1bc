/* The commands for _describe, and each one's specifications for _arguments. */
#include "manual.h"

/* For use between single quotes. */
static void print_escaped(struct text *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            text_add(out, "'\\''");
        else
            text_format(out, strchr("[]:\\", *text) ? "\\%c" : "%c", *text);
    }
}

/* The action is a function of the template. */
static void print_action(struct text *out, struct values values)
{
    text_format(out, ": _xputrace_%s", values.kind);
    if (values.words.size)
        text_bytes(out, values.words.data, values.words.size);
    text_free(&values.words);
}

/* What follows an option's name. */
static void print_meaning(struct text *out, const struct cli_command *command,
                          const struct option_row *row)
{
    text_char(out, '[');
    print_escaped(out, row->help);
    text_char(out, ']');
    if (row->value) {
        text_add(out, value_is_optional(row) ? "::" : ":");
        print_escaped(out, row->value);
        print_action(out, values_of_option(command, row));
    }
    text_add(out, "'\n");
}

static void print_option(struct text *out, const struct cli_command *command,
                         const struct option_row *row)
{
    const char *joint = value_is_optional(row) ? "=-" : "=";
    text_format(out, "        '*--%s%s", row->name, row->value ? joint : "");
    print_meaning(out, command, row);
    if (row->letter) {
        text_format(out, "        '*-%c%s", row->letter, row->value ? "+" : "");
        print_meaning(out, command, row);
    }
}

static void print_operand(struct text *out, struct values values)
{
    if (strcmp(values.kind, "nothing") == 0)
        return;
    /* With two colons, the action sees only the program's own words. */
    text_add(out,
             strcmp(values.kind, "program") == 0 ? "        '(-)*::program" : "        '*:operand");
    print_action(out, values);
    text_add(out, "'\n");
}

void zsh_print_arguments(struct text *out)
{
    for (size_t i = 0; i < cli_command_count; i++) {
        const struct cli_command *command = cli_commands[i];
        text_format(out, "    %s) specifications=(\n", command->syntax.name);
        for (size_t j = 0; j < option_row_count; j++)
            if (option_is_for(&option_rows[j], command->syntax.groups))
                print_option(out, command, &option_rows[j]);
        print_operand(out, values_of_operand(command));
        text_add(out, "    ) ;;\n");
    }
}

void zsh_print_commands(struct text *out)
{
    for (size_t i = 0; i < cli_command_count; i++) {
        text_format(out, "        '%s:", cli_commands[i]->syntax.name);
        print_escaped(out, cli_commands[i]->summary);
        text_add(out, "'\n");
    }
}
