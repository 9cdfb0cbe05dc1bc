/* Rows on their way into a new SQLite database. After the first failure it does nothing, and
 * database_finish tells the cause. */
#ifndef VIEWS_EXPORT_DATABASE_H
#define VIEWS_EXPORT_DATABASE_H

#include "base/memory.h"
#include "text/text.h"

enum cell_kind { CELL_NULL, CELL_NUMBER, CELL_TEXT, CELL_SAFE_TEXT };

/* All zero is NULL. */
struct cell {
    enum cell_kind kind;
    int64_t number;
    const char *text; /* may be NULL */
};

#define NUMBER(value)                       \
    {                                       \
        CELL_NUMBER, (int64_t)(value), NULL \
    }
#define NUMBER_IF(condition, value)                                   \
    {                                                                 \
        (condition) ? CELL_NUMBER : CELL_NULL, (int64_t)(value), NULL \
    }
/* It is escaped as for a terminal. */
#define TEXT(value)         \
    {                       \
        CELL_TEXT, 0, value \
    }
#define SAFE_TEXT(value)         \
    {                            \
        CELL_SAFE_TEXT, 0, value \
    }

#define DATABASE_ADD(database, name, ...)                      \
    database_add(database, name, (struct cell[]){__VA_ARGS__}, \
                 COUNT_OF(((struct cell[]){__VA_ARGS__})))

struct database;

/* SQLite needs a regular file. If `out` is none, or `path` is NULL, it gets a temporary one, which
 * is copied to `out` at the end. `schema` ends inside a transaction. */
struct database *database_new(struct text *out, const char *path, const char *schema,
                              struct error *error);
/* Adds a row. `name` is a string constant, and stands in one place: the table's name, with a list
 * of columns if need be. A table's rowids count from 1. */
void database_add(struct database *database, const char *name, const struct cell *cells,
                  size_t count);
bool database_finish(struct database *database, struct error *error);
void database_free(struct database *database);

#endif
