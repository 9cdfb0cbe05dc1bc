#include "views/export/database.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "text/escape.h"
#include "views/export/conveyor.h"
#include "views/memo.h"
#include "views/temporary.h"

/* To start and end a statement costs SQLite as much as a row does, so one inserts many. With 15
 * columns they stay within the 999 parameters that any build of it allows. */
enum { BATCH_ROWS = 64 };
/* Long rows go sooner, and then one by one. */
enum { BATCH_TEXT_SIZE = 128 << 10 };

/* A cell whose text, if it has one, is the next in its batch. */
struct stored_cell {
    enum cell_kind kind;
    int64_t number; /* or the text's size */
};

struct table_writer {
    const char *name;
    size_t rows, columns; /* of what waits for its batch to fill */
    ARRAY(struct stored_cell) cells;
    struct text texts;
    sqlite3_stmt *insert_one, *insert_many; /* the conveyor's; NULL until they are needed */
};

/* Its texts follow its cells. */
struct batch {
    struct table_writer *table;
    size_t rows, columns;
    struct stored_cell cells[];
};

struct database {
    struct conveyor *conveyor;
    sqlite3 *connection;
    ARRAY(struct table_writer *) tables;
    struct number_map tables_by_name; /* by its address */
    struct text *out;
    int temporary; /* -1 if it is written in place */
    struct error failure;
};

static bool check(struct database *database, int status)
{
    if (status != SQLITE_OK && status != SQLITE_DONE && !database->failure.message[0])
        error_set(&database->failure, "cannot write the database: %s",
                  sqlite3_errmsg(database->connection));
    return !database->failure.message[0];
}

/* A path that SQLite cannot take for a URI or for ":memory:". The caller frees it. */
static char *choose_file(struct database *database, const char *path)
{
    struct stat status;
    char *full = path && fstat(database->out->file, &status) == 0 && S_ISREG(status.st_mode)
                     ? realpath(path, NULL)
                     : NULL;
    if (full)
        return full;
    char *temporary;
    database->temporary = temporary_open(&temporary, &database->failure);
    full = memory_format("%s%s", *temporary == '/' ? "" : "./", temporary);
    free(temporary);
    return full;
}

static void prepare_insert(struct database *database, const struct batch *batch, size_t cells,
                           sqlite3_stmt **insert)
{
    struct text sql = {0};
    /* Without OR FAIL, it would keep the means to undo the statement. */
    text_format(&sql, "INSERT OR FAIL INTO %s VALUES (?", batch->table->name);
    for (size_t i = 1; i < cells; i++)
        text_add(&sql, i % batch->columns ? ",?" : "),(?");
    text_char(&sql, ')');
    check(database,
          sqlite3_prepare_v2(database->connection, sql.data, (int)sql.size, insert, NULL));
    text_free(&sql);
}

/* Moves `*texts` past the cell's own. */
static int bind(sqlite3_stmt *insert, int index, struct stored_cell cell, const char **texts)
{
    if (cell.kind == CELL_NULL)
        return sqlite3_bind_null(insert, index);
    if (cell.kind == CELL_NUMBER)
        return sqlite3_bind_int64(insert, index, cell.number);
    const char *text = *texts;
    *texts += cell.number;
    return sqlite3_bind_text(insert, index, text, (int)cell.number, SQLITE_STATIC);
}

static void insert_batch(void *database, void *item)
{
    const struct batch *batch = item;
    bool is_full = batch->rows == BATCH_ROWS;
    sqlite3_stmt **insert = is_full ? &batch->table->insert_many : &batch->table->insert_one;
    size_t at_once = (is_full ? BATCH_ROWS : 1) * batch->columns;
    if (!*insert)
        prepare_insert(database, batch, at_once, insert);
    const struct stored_cell *cell = batch->cells, *end = cell + batch->rows * batch->columns;
    const char *texts = (const char *)end;
    while (cell < end && check(database, SQLITE_OK)) {
        for (size_t i = 1; i <= at_once; i++)
            check(database, bind(*insert, (int)i, *cell++, &texts));
        check(database, sqlite3_step(*insert));
        sqlite3_reset(*insert);
    }
}

struct database *database_new(struct text *out, const char *path, const char *schema,
                              struct error *error)
{
    struct database *database = NEW(struct database);
    *database = (struct database){.out = out, .temporary = -1};
    database->conveyor = conveyor_new(insert_batch, database);
    char *file = choose_file(database, path);
    if (check(database, SQLITE_OK) &&
        check(database, sqlite3_open_v2(file, &database->connection,
                                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)))
        check(database, sqlite3_exec(database->connection, schema, NULL, NULL, NULL));
    if (database->temporary >= 0)
        unlink(file);
    free(file);
    *error = database->failure;
    return database;
}

static void send_batch(struct database *database, struct table_writer *table)
{
    size_t cells_size = table->cells.count * sizeof *table->cells.items;
    struct batch *batch =
        conveyor_add(database->conveyor, sizeof *batch + cells_size + table->texts.size);
    *batch = (struct batch){table, table->rows, table->columns};
    char *texts = mempcpy(batch->cells, table->cells.items, cells_size);
    if (table->texts.size)
        memcpy(texts, table->texts.data, table->texts.size);
    table->rows = table->cells.count = table->texts.size = 0;
}

static void *make_table(void *context, const void *name)
{
    struct database *database = context;
    struct table_writer *table = NEW(struct table_writer);
    table->name = name;
    ARRAY_PUSH(database->tables, table);
    return table;
}

static inline struct stored_cell store(struct text *texts, const struct cell *cell)
{
    if (!cell->text)
        return (struct stored_cell){cell->kind == CELL_NUMBER ? CELL_NUMBER : CELL_NULL,
                                    cell->number};
    size_t start = texts->size;
    if (cell->kind == CELL_TEXT)
        text_safe(texts, cell->text);
    else
        text_add(texts, cell->text);
    return (struct stored_cell){CELL_SAFE_TEXT, (int64_t)(texts->size - start)};
}

void database_add(struct database *database, const char *name, const struct cell *cells,
                  size_t count)
{
    struct table_writer *table = memo_get(&database->tables_by_name, name, make_table, database);
    table->columns = count;
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(table->cells, store(&table->texts, &cells[i]));
    if (++table->rows == BATCH_ROWS || table->texts.size >= BATCH_TEXT_SIZE)
        send_batch(database, table);
}

static bool copy_out(struct database *database)
{
    char block[1 << 16];
    ssize_t size;
    while ((size = read(database->temporary, block, sizeof block)) > 0) {
        text_bytes(database->out, block, size);
        text_flush(database->out);
    }
    return size == 0 || error_from_errno(&database->failure, "cannot read a temporary file");
}

bool database_finish(struct database *database, struct error *error)
{
    ARRAY_EACH(table, database->tables)
        if ((*table)->rows)
            send_batch(database, *table);
    conveyor_drain(database->conveyor);
    bool is_whole =
        check(database, SQLITE_OK) &&
        check(database, sqlite3_exec(database->connection, "COMMIT", NULL, NULL, NULL)) &&
        (database->temporary < 0 || copy_out(database));
    *error = database->failure;
    return is_whole;
}

static void table_writer_free(void *pointer)
{
    struct table_writer *table = pointer;
    sqlite3_finalize(table->insert_one);
    sqlite3_finalize(table->insert_many);
    ARRAY_FREE(table->cells);
    text_free(&table->texts);
    free(table);
}

void database_free(struct database *database)
{
    conveyor_free(database->conveyor);
    number_map_clear(&database->tables_by_name, table_writer_free);
    ARRAY_FREE(database->tables);
    sqlite3_close(database->connection);
    if (database->temporary >= 0)
        close(database->temporary);
    free(database);
}
