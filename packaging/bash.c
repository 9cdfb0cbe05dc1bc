/* The rows of the associative array that xputrace.bash.in explains. */
#include "manual.h"

static void print_values(struct text *out, struct values values)
{
    text_format(out, "']='%s%.*s'\n", values.kind, (int)values.words.size,
                values.words.size ? values.words.data : "");
    text_free(&values.words);
}

static void print_option(struct text *out, const struct cli_command *command,
                         const struct option_row *row)
{
    const char *name = command->syntax.name;
    text_format(out, "    ['%s --%s%s", name, row->name, value_is_optional(row) ? "=" : "");
    print_values(out, values_of_option(command, row));
    if (row->letter) {
        text_format(out, "    ['%s -%c", name, row->letter);
        print_values(out, values_of_option(command, row));
    }
}

static void print_command(struct text *out, const struct cli_command *command)
{
    text_format(out, "    ['%s operand", command->syntax.name);
    print_values(out, values_of_operand(command));
    struct values names = {.kind = "word"};
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++) {
        if (!option_is_for(row, command->syntax.groups))
            continue;
        text_format(&names.words, " --%s", row->name);
        if (row->value)
            print_option(out, command, row);
    }
    text_format(out, "    ['%s options", command->syntax.name);
    print_values(out, names);
}

void bash_print_table(struct text *out)
{
    struct values names = {.kind = "word"};
    for (size_t i = 0; i < cli_command_count; i++) {
        text_format(&names.words, " %s", cli_commands[i]->syntax.name);
        print_command(out, cli_commands[i]);
    }
    text_add(out, "    ['commands");
    print_values(out, names);
}
