#include "cli/options.h"

#include <getopt.h>

#include "base/nearest.h"
#include "cli/option_table.h"

enum { FIRST_ROW = 256, OPERAND = 1, ROW_LIMIT = 96 };

/* The tables of getopt_long, for one command. */
struct syntax_tables {
    struct option words[ROW_LIMIT];
    char letters[2 * ROW_LIMIT];
};

static void make_tables(struct syntax_tables *tables, unsigned groups)
{
    /* "-": operands come in order. ":": no message of getopt's own. */
    char *letter = stpcpy(tables->letters, "-:");
    struct option *word = tables->words;
    for (size_t i = 0; i < option_row_count; i++) {
        const struct option_row *row = &option_rows[i];
        if (!option_is_for(row, groups))
            continue;
        int takes = !row->value            ? no_argument
                    : row->value[0] == '[' ? optional_argument
                                           : required_argument;
        *word++ = (struct option){row->name, takes, NULL, FIRST_ROW + (int)i};
        if (row->letter)
            *letter++ = row->letter;
        if (row->letter && row->value)
            *letter++ = ':';
    }
}

static const struct option_row *row_of(int code, unsigned groups)
{
    for (size_t i = 0; i < option_row_count; i++)
        if (code == FIRST_ROW + (int)i ||
            (code == option_rows[i].letter && option_is_for(&option_rows[i], groups)))
            return &option_rows[i];
    return NULL;
}

static bool apply(struct options *options, const struct option_row *row, struct error *error)
{
    struct error cause;
    char *field = (char *)options + row->offset;
    if (row->needs_program && !options->program_option)
        options->program_option = row->name;
    if (row->set)
        return row->set(options, optarg, &cause) ||
               error_set(error, "--%s: %s", row->name, cause.message);
    if (row->value && !*optarg)
        return error_set(error, "--%s needs a value that is not empty", row->name);
    if (row->value)
        *(const char **)field = optarg;
    else
        *(bool *)field = true;
    return true;
}

static bool refuse(const struct command_syntax *syntax, int code, const char *typed,
                   struct error *error)
{
    if (code == ':')
        return error_set(error, "%s needs a value", typed);
    if (optopt >= FIRST_ROW)
        return error_set(error, "--%s takes no value", option_rows[optopt - FIRST_ROW].name);
    char *name = memory_copy(typed + strspn(typed, "-"), strcspn(typed + strspn(typed, "-"), "="));
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < option_row_count; i++)
        if (option_is_for(&option_rows[i], syntax->groups))
            nearest_offer(&nearest, option_rows[i].name);
    free(name);
    if (nearest.distance > 2 || typed[1] != '-')
        return error_set(error, "%s has no option %.100s; `xputrace %s --help` lists them",
                         syntax->name, typed, syntax->name);
    return error_set(error, "%s has no option %.100s; the nearest is --%s", syntax->name, typed,
                     nearest.word);
}

static bool take_operand(struct options *options, const struct command_syntax *syntax,
                         struct error *error)
{
    bool takes_two = syntax->groups & FOR_DIFF;
    const char **operand =
        takes_two && options->operand ? &options->second_operand : &options->operand;
    if (*operand)
        return error_set(error, "%s takes %s, not also '%.100s'%s", syntax->name,
                         takes_two ? "two operands" : "one operand", optarg,
                         syntax->groups & FOR_PROGRAMS ? "; to run a program, put -- before it"
                                                       : "");
    *operand = optarg;
    return true;
}

bool options_parse(struct options *options, const struct command_syntax *syntax, char **arguments,
                   struct error *error)
{
    *options = (struct options){.stack_level = -1, .error_status = 1, .frames = frame_filter_new()};
    struct syntax_tables tables = {0};
    make_tables(&tables, syntax->groups);
    int count = 0;
    for (arguments--; arguments[count];)
        count++;
    for (int code, at = optind;
         (code = getopt_long(count, arguments, tables.letters, tables.words, NULL)) != -1;
         at = optind) {
        if (code == OPERAND && syntax->takes_program) {
            optind--;
            break;
        }
        if (code == OPERAND) {
            if (!take_operand(options, syntax, error))
                return false;
        } else if (!row_of(code, syntax->groups)) {
            return refuse(syntax, code, arguments[at], error);
        } else if (!apply(options, row_of(code, syntax->groups), error)) {
            return false;
        }
    }
    options->program = arguments[optind] ? arguments + optind : NULL;
    return true;
}

void options_free(struct options *options)
{
    free(options->apis);
    selection_free(&options->selection);
    frame_filter_free(options->frames);
    suppressions_free(&options->suppressions);
    thresholds_free(&options->thresholds);
    baseline_free(&options->baseline);
}

void options_print_help(struct text *out, unsigned groups)
{
    enum { HELP_COLUMN = 31 };
    const char *heading = NULL;
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++) {
        heading = row->heading ? row->heading : heading;
        if (!option_is_for(row, groups))
            continue;
        if (heading)
            text_format(out, "\n%s:\n", heading);
        heading = NULL;
        size_t start = out->size;
        text_format(out, row->letter ? "  -%c, " : "      ", row->letter);
        text_format(out, "--%s%s%s", row->name, row->value && row->value[0] != '[' ? " " : "",
                    row->value ? row->value : "");
        text_spaces(out, out->size - start < HELP_COLUMN ? HELP_COLUMN - (out->size - start) : 0);
        text_format(out, "  %s\n", row->help);
    }
}
