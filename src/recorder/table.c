#include "recorder/table.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"
#include "recorder/modules.h"
#include "recorder/python/interpreter.h"

enum { SCHEMA_LIMIT = RECORD_KINDS / RECORD_KINDS_PER_SCHEMA };

/* Outside `process`, so that a forked child declares them again. */
static struct added_schema {
    const struct api_schema *schema;
    const char *version;
} schemas[SCHEMA_LIMIT];
static unsigned schema_count;

uint32_t table_append(enum table_kind kind, const void *head, size_t head_size, const void *tail,
                      size_t tail_size)
{
    struct table_head entry = {kind, head_size + tail_size};
    struct iovec parts[] = {
        {&entry, sizeof entry}, {(void *)head, head_size}, {(void *)tail, tail_size}};
    if (!storage_write(process_path(TABLE_FILE), process->table_size, parts, 3)) {
        process_note_fault(errno);
        return 0;
    }
    process->table_size += sizeof entry + entry.size;
    return ++process->table_entries;
}

/* A program may make new strings and stacks for days. What is forgotten is stored again. */
static void remember(uint64_t hash, uint32_t number)
{
    enum { REMEMBERED_LIMIT = 64 << 10 };
    if (process->table.count == REMEMBERED_LIMIT)
        set_clear(&process->table);
    set_add(&process->table, hash, number);
}

uint32_t table_intern(enum table_kind kind, const void *bytes, size_t size)
{
    uint64_t hash = hash_bytes(kind, bytes, size);
    uint32_t number = set_find(&process->table, hash);
    if (number)
        return number;
    struct guard guard;
    if (process_lock(&guard) && !(number = set_find(&process->table, hash)) &&
        table_declare_schemas() && (number = table_append(kind, bytes, size, NULL, 0)))
        remember(hash, number);
    process_unlock(&guard);
    return number;
}

uint32_t table_string(const char *string)
{
    return string && *string ? table_intern(TABLE_BYTES, string, strnlen(string, TABLE_SIZE_LIMIT))
                             : 0;
}

uint32_t table_stack(const struct table_stack *stack, size_t depth)
{
    size_t size = offsetof(struct table_stack, addresses) + depth * sizeof stack->addresses[0];
    uint32_t number = set_find(&process->table, hash_bytes(TABLE_STACK, stack, size));
    if (number)
        return number;
    modules_note(stack->addresses, depth);
    interpreter_look_for(stack->addresses, depth);
    return table_intern(TABLE_STACK, stack, size);
}

void table_remember(uint64_t hash, uint32_t number)
{
    struct guard guard;
    if (process_lock(&guard) && !table_recall(hash))
        remember(hash, number);
    process_unlock(&guard);
}

uint32_t table_recall(uint64_t hash)
{
    return set_find(&process->table, hash);
}

void table_problem(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    table_intern(TABLE_PROBLEM, text, strlen(text));
}

void table_notice(const char *text)
{
    table_intern(TABLE_NOTICE, text, strlen(text));
}

/* All processes share one copy. It gets its name by a rename, so nobody sees a part of it. */
static bool store_schema_file(const struct api_schema *schema)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", process_path("../%s", schema->file_name));
    struct iovec text = {(void *)schema->text, schema->size};
    return access(path, F_OK) == 0 || (storage_write(process_path("schema"), 0, &text, 1) &&
                                       rename(process_path("schema"), path) == 0);
}

static bool declare_schema(const struct added_schema *added)
{
    const char *name = added->schema->file_name;
    struct table_schema entry = {.first_kind = added->schema->first_kind};
    return store_schema_file(added->schema) &&
           (entry.file = table_append(TABLE_BYTES, name, strlen(name), NULL, 0)) &&
           (entry.version =
                table_append(TABLE_BYTES, added->version, strlen(added->version), NULL, 0)) &&
           table_append(TABLE_SCHEMA, &entry, sizeof entry, NULL, 0);
}

bool table_declare_schemas(void)
{
    for (; process->schemas_declared < schema_count; process->schemas_declared++)
        if (!declare_schema(&schemas[process->schemas_declared]))
            return false;
    return true;
}

void table_add_schema(const struct api_schema *schema, const char *version)
{
    struct guard guard;
    bool attached = process_lock(&guard);
    unsigned place = 0;
    while (place < schema_count && schemas[place].schema != schema)
        place++;
    if (place == schema_count)
        schemas[schema_count++] = (struct added_schema){schema, version};
    /* Each new chunk tries again. */
    if (attached && !table_declare_schemas())
        process_note_fault(errno);
    process_unlock(&guard);
}
