/* The parts of the man page and of the completions that come from xputrace's own tables. */
#ifndef PACKAGING_MANUAL_H
#define PACKAGING_MANUAL_H

#include "cli/commands/command.h"
#include "cli/option_table.h"

void man_print_commands(struct text *out);
void man_print_options(struct text *out);
void man_print_rules(struct text *out);

void bash_print_table(struct text *out);

void zsh_print_commands(struct text *out);
void zsh_print_arguments(struct text *out);

/* What may be typed in one place of a command line. The templates know the kinds by name. */
struct values {
    const char *kind;  /* nothing, file, folder, program, word, or list, which has commas */
    struct text words; /* each after a space. The caller frees it */
};

struct values values_of_option(const struct cli_command *command, const struct option_row *row);
struct values values_of_operand(const struct cli_command *command);

static inline bool value_is_optional(const struct option_row *row)
{
    return row->value && row->value[0] == '[';
}

#endif
