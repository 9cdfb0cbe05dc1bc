/* The process's table: strings, stacks, modules and schemas, each stored once and named by number.
 * Every function returns 0 where the entry could not be stored. */
#ifndef RECORDER_TABLE_H
#define RECORDER_TABLE_H

#include "recorder/process.h"

/* The layouts of one API, as the generator embeds them. */
struct api_schema {
    const char *file_name; /* has the text's hash in it */
    const char *text;
    size_t size;
    uint32_t first_kind;
    uint32_t declared_functions;
};

/* Takes no lock when the same bytes are there already. */
uint32_t table_intern(enum table_kind kind, const void *bytes, size_t size);
uint32_t table_string(const char *string);
/* Also stores its modules, and looks for a Python interpreter among them. */
uint32_t table_stack(const struct table_stack *stack, size_t depth);
/* For an entry that is dear to make: finds it again by a hash of what it was made from. */
void table_remember(uint64_t hash, uint32_t number);
uint32_t table_recall(uint64_t hash);
/* Says, to the user, why this process is not recorded in full. */
void table_problem(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says what else the user should know, such as why there are no device times. */
void table_notice(const char *text);

/* A hook calls this before it records; a repeat does nothing. `version` is not copied. */
void table_add_schema(const struct api_schema *schema, const char *version);

/* With the process's lock. */
uint32_t table_append(enum table_kind kind, const void *head, size_t head_size, const void *tail,
                      size_t tail_size);
/* With the process's lock: stores the schemas that it lacks, as a forked child does. */
bool table_declare_schemas(void);

#endif
