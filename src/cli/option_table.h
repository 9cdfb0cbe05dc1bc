/* The rows of the table of options. For the parser, the man page and the completions. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "cli/options.h"

struct option_row {
    const char *name;
    char letter; /* or 0 */
    unsigned groups;
    const char *value; /* its name in the help; NULL if it takes none, "[=…]" if it may */
    const char *help;
    /* One of these: a function, or where to store the value, or `true` if it takes none. */
    bool (*set)(struct options *options, const char *value, struct error *error);
    unsigned offset;
    bool needs_program;  /* it has no effect on a recording */
    const char *choices; /* with commas between; NULL if the value is not one of a few words */
    const char *heading; /* in the help, of the rows from this one on; may be NULL */
};

extern const struct option_row option_rows[];
extern const size_t option_row_count;

static inline bool option_is_for(const struct option_row *row, unsigned groups)
{
    return (row->groups & groups) || row->groups == ~0U;
}

#endif
