/* The text of API descriptions, cut into statements and words. docs/descriptions.md has the
 * grammar. A script owns its words; schemas made from it point into it. */
#ifndef SCHEMA_SCRIPT_H
#define SCHEMA_SCRIPT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/array.h"
#include "base/error.h"

enum { SCRIPT_SIZE_LIMIT = 16 << 20 };

struct word {
    const char *text;
    bool used; /* by some version; the generator refuses a description with an idle word */
};

struct statement {
    const char *file;
    unsigned line;
    const char *only; /* the versions that it is limited to, or NULL */
    ARRAY(struct word) words;
    ARRAY(struct statement) body; /* the indented lines below it */
};

struct script {
    ARRAY(struct statement) statements;
    ARRAY(char *) texts;
};

/* Appends a copy of the text. `file` names it in messages and must outlive the script. */
bool script_add(struct script *script, const char *file, const char *text, struct error *error);
bool script_add_file(struct script *script, const char *path, struct error *error);
void script_free(struct script *script);
/* The first statement with this keyword, or NULL. */
struct statement *script_find(const struct script *script, const char *keyword);

/* The empty string if the statement has no such word. */
const char *statement_word(const struct statement *statement, size_t index);
bool statement_is(const struct statement *statement, const char *keyword);
bool statement_in_version(const struct statement *statement, const char *version);
/* What follows "key=" in one of its words, or NULL. */
const char *statement_option(const struct statement *statement, const char *key);
bool statement_has_word(const struct statement *statement, const char *word);
/* Whether one of the shell patterns after the keyword matches; marks those that do as used. */
bool statement_matches(struct statement *statement, const char *name);
bool statement_error(const struct statement *statement, struct error *error, const char *format,
                     ...) __attribute__((format(printf, 3, 4)));

/* What follows "key=" in this word, or NULL. */
const char *word_option(const char *word, const char *key);

#endif
