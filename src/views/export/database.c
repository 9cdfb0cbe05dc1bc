#include "views/export/database.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "text/escape.h"
#include "views/export/conveyor.h"
#include "views/temporary.h"

/* A statement on its way. The texts of its cells follow them, and a text's `number` is its size. */
struct row {
    const char *statement;
    size_t count;
    struct cell cells[];
};

struct database {
    struct conveyor *conveyor;
    sqlite3 *connection;
    struct map statements; /* by the address of their text */
    struct text *out;
    int temporary; /* -1 if it is written in place */
    struct text cell;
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

static sqlite3_stmt *prepare(struct database *database, const char *statement, size_t count)
{
    sqlite3_stmt **slot =
        (sqlite3_stmt **)map_slot_number(&database->statements, (uintptr_t)statement);
    if (*slot)
        return *slot;
    struct text sql = {0};
    bool is_table = !strchr(statement, ' ');
    text_format(&sql, is_table ? "INSERT INTO %s VALUES (" : "%s", statement);
    for (size_t i = 1; is_table && i <= count; i++)
        text_add(&sql, i < count ? "?," : "?)");
    check(database, sqlite3_prepare_v2(database->connection, sql.data, (int)sql.size, slot, NULL));
    text_free(&sql);
    return *slot;
}

static int bind(struct database *database, sqlite3_stmt *statement, int index,
                const struct cell *cell)
{
    if (cell->kind == CELL_NUMBER)
        return sqlite3_bind_int64(statement, index, cell->number);
    if (cell->kind == CELL_SAFE_TEXT || !cell->text)
        return sqlite3_bind_text(statement, index, cell->text, (int)cell->number, SQLITE_STATIC);
    database->cell.size = 0;
    text_safe_bytes(&database->cell, cell->text, cell->number);
    text_char(&database->cell, '\0');
    return sqlite3_bind_text(statement, index, database->cell.data, -1, SQLITE_TRANSIENT);
}

static void write_row(void *context, void *item)
{
    struct database *database = context;
    struct row *row = item;
    sqlite3_stmt *prepared =
        check(database, SQLITE_OK) ? prepare(database, row->statement, row->count) : NULL;
    if (!prepared)
        return;
    const char *text = (const char *)(row->cells + row->count);
    for (size_t i = 0; i < row->count; i++) {
        struct cell *cell = &row->cells[i];
        if (cell->text) {
            cell->text = text;
            text += cell->number;
        }
        check(database, bind(database, prepared, (int)i + 1, cell));
    }
    check(database, sqlite3_step(prepared));
    sqlite3_reset(prepared);
}

struct database *database_new(struct text *out, const char *path, const char *schema,
                              struct error *error)
{
    struct database *database = NEW(struct database);
    *database = (struct database){.out = out, .temporary = -1};
    database->conveyor = conveyor_new(write_row, database);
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

void database_run(struct database *database, const char *statement, struct cell *cells,
                  size_t count)
{
    size_t size = sizeof(struct row) + count * sizeof *cells;
    for (size_t i = 0; i < count; i++)
        if (cells[i].text)
            size += cells[i].number = (int64_t)strlen(cells[i].text);
    struct row *row = conveyor_add(database->conveyor, size);
    *row = (struct row){statement, count};
    char *text = mempcpy(row->cells, cells, count * sizeof *cells);
    for (size_t i = 0; i < count; i++)
        if (cells[i].text)
            text = mempcpy(text, cells[i].text, cells[i].number);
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
    conveyor_drain(database->conveyor);
    bool is_whole =
        check(database, SQLITE_OK) &&
        check(database, sqlite3_exec(database->connection, "COMMIT", NULL, NULL, NULL)) &&
        (database->temporary < 0 || copy_out(database));
    *error = database->failure;
    return is_whole;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

void database_free(struct database *database)
{
    conveyor_free(database->conveyor);
    map_clear(&database->statements, finalize);
    sqlite3_close(database->connection);
    if (database->temporary >= 0)
        close(database->temporary);
    text_free(&database->cell);
    free(database);
}
