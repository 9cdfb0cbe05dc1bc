/* An option's values follow from its choices, or from the name that its value has in the help. */
#include "manual.h"

#include "views/diff/thresholds.h"
#include "views/filter/classes.h"

static struct values choices_of(const struct option_row *row)
{
    struct values values = {.kind = strcmp(row->value, "LIST") == 0 ? "list" : "word"};
    text_char(&values.words, ' ');
    for (const char *at = row->choices; *at; at++)
        if (*at != ',')
            text_char(&values.words, *at);
    return values;
}

static struct values formats_of(const struct cli_command *command)
{
    struct values values = {.kind = "word"};
    for (size_t i = 0; i < FORMATS; i++)
        if (command->formats >> i & 1)
            text_format(&values.words, " %s", format_names[i]);
    return values;
}

static struct values rule_ids(const char *kind)
{
    struct values values = {.kind = kind};
    for (size_t i = 0; i < rule_count; i++)
        text_format(&values.words, " %s", rules[i]->id);
    return values;
}

static struct values rule_sets(void)
{
    struct values values = rule_ids("list");
    for (size_t i = 0; i < SEVERITIES; i++)
        text_format(&values.words, " %s", severity_names[i]);
    text_add(&values.words, " all");
    return values;
}

static struct values classes(void)
{
    struct values values = {.kind = "list"};
    for (size_t i = 0; class_name(i); i++)
        text_format(&values.words, " %s", class_name(i));
    return values;
}

static struct values conditions(void)
{
    struct values values = {.kind = "list"};
    for (size_t i = 0; i < METRICS; i++)
        text_format(&values.words, " %s", metrics[i].name);
    return values;
}

struct values values_of_option(const struct cli_command *command, const struct option_row *row)
{
    if (row->choices)
        return choices_of(row);
    if (strcmp(row->value, "FORMAT") == 0)
        return formats_of(command);
    if (strcmp(row->value, "RULES") == 0)
        return rule_sets();
    if (strcmp(row->value, "CLASSES") == 0)
        return classes();
    if (strcmp(row->value, "CONDITIONS") == 0)
        return conditions();
    if (strcmp(row->value, "DIR") == 0)
        return (struct values){.kind = "folder"};
    return (struct values){.kind = strstr(row->value, "FILE") ? "file" : "nothing"};
}

struct values values_of_operand(const struct cli_command *command)
{
    if (command->syntax.takes_program || command->run_unparsed)
        return (struct values){.kind = "program"};
    if (command == &command_rules)
        return rule_ids("word");
    return (struct values){.kind = *command->usage ? "file" : "nothing"};
}
