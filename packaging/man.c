/* The commands, options and rules, in the macros of man(7). */
#include <ctype.h>

#include "manual.h"

/* As groff_char(7) spells what would otherwise be typeset as something else. */
static const char *const escapes[] = {
    ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['`'] = "\\(ga", ['~'] = "\\(ti",
};

static void print_escaped(struct text *out, const char *text, size_t length)
{
    text_add(out, "\\&"); /* a dot at the start is then no request */
    for (size_t i = 0; i < length; i++) {
        unsigned char character = text[i];
        if (character < COUNT_OF(escapes) && escapes[character])
            text_add(out, escapes[character]);
        else
            text_char(out, text[i]);
    }
}

static void print_in_font(struct text *out, char font, const char *text)
{
    text_format(out, "\\f%c", font);
    print_escaped(out, text, strlen(text));
    text_add(out, "\\fR");
}

static void print_sentence(struct text *out, const char *text)
{
    text_char(out, (char)toupper((unsigned char)*text));
    print_escaped(out, text + 1, strlen(text + 1));
    text_add(out, ".\n");
}

/* Indented lines are tables and examples, and keep their shape. The rest is filled. */
static void print_lines(struct text *out, const char *text)
{
    bool is_table = false;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        if (is_table != (*text == ' '))
            text_add(out, is_table ? ".EE\n" : ".EX\n");
        is_table = *text == ' ';
        if (text == end)
            text_add(out, ".PP");
        else
            print_escaped(out, text, end - text);
        text_end_line(out);
    }
    text_add(out, is_table ? ".EE\n" : "");
}

static void print_command(struct text *out, const struct cli_command *command)
{
    text_add(out, ".SS ");
    print_escaped(out, command->syntax.name, strlen(command->syntax.name));
    text_add(out, "\n.B xputrace\n");
    print_in_font(out, 'B', command->syntax.name);
    text_end_line(out);
    print_in_font(out, 'R', command->usage);
    text_add(out, "\n.PP\n");
    print_lines(out, command->description);
    if (command->formats) {
        text_add(out, ".PP\nFormats: ");
        command_print_formats(out, command);
        text_add(out, ".\n");
    }
    text_add(out, ".PP\n");
    print_lines(out, command->examples);
}

void man_print_commands(struct text *out)
{
    for (size_t i = 0; i < cli_command_count; i++)
        print_command(out, cli_commands[i]);
}

static void print_takers(struct text *out, const struct option_row *row)
{
    const char *before = ".br\nFor ";
    for (size_t i = 0; i < cli_command_count; i++) {
        if (option_is_for(row, cli_commands[i]->syntax.groups)) {
            text_add(out, before);
            print_in_font(out, 'B', cli_commands[i]->syntax.name);
            before = ", ";
        }
    }
    text_add(out, ".\n");
}

void man_print_options(struct text *out)
{
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++) {
        if (row->heading)
            text_format(out, ".SS %s\n", row->heading);
        text_add(out, ".TP\n");
        if (row->letter)
            text_format(out, "\\fB\\-%c\\fR, ", row->letter);
        text_add(out, "\\fB\\-\\-\\fR");
        print_in_font(out, 'B', row->name);
        text_add(out, row->value && !value_is_optional(row) ? " " : "");
        print_in_font(out, 'I', row->value ? row->value : "");
        text_end_line(out);
        print_sentence(out, row->help);
        print_takers(out, row);
    }
}

void man_print_rules(struct text *out)
{
    for (size_t i = 0; i < rule_count; i++) {
        text_add(out, ".TP\n");
        print_in_font(out, 'B', rules[i]->id);
        text_format(out, " (%s)\n", severity_names[rules[i]->severity]);
        print_sentence(out, rules[i]->summary);
    }
}
