#include "format/table.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "format/packed_file.h"

/* Maps more than the file has, so that a growing file needs few mappings. The old ones stay, since
 * entries point into them. */
static const uint8_t *map_at_least(struct table *table, int file, size_t size)
{
    if (table->mappings.count && ARRAY_LAST(table->mappings).size >= size)
        return ARRAY_LAST(table->mappings).data;
    const uint8_t *data = mmap(NULL, 2 * size, PROT_READ, MAP_SHARED, file, 0);
    if (data == MAP_FAILED)
        return NULL;
    ARRAY_PUSH(table->mappings, (struct span){data, 2 * size});
    return data;
}

static bool parse(struct table *table, const uint8_t *data, size_t size)
{
    struct table_head head;
    while (data && size - table->parsed >= sizeof head) {
        memcpy(&head, data + table->parsed, sizeof head);
        if (!head.kind || head.size > size - table->parsed - sizeof head)
            break;
        ARRAY_PUSH(table->entries, (struct table_entry){head.kind, head.size,
                                                        data + table->parsed + sizeof head, NULL});
        if (head.kind == TABLE_MODULE)
            ARRAY_PUSH(table->modules, table->entries.count);
        table->parsed += sizeof head + head.size;
    }
    return table->parsed == size;
}

static bool parse_packed(struct table *table)
{
    struct span bytes = packed_file_map(table->path, PACKED_FILE_LIMIT);
    if (!bytes.data && errno == ENOENT)
        return true;
    if (bytes.data)
        ARRAY_PUSH(table->mappings, (struct span){bytes.data, bytes.size + 1});
    table->is_final = true;
    return table->is_whole =
               bytes.data && bytes.size >= table->parsed && parse(table, bytes.data, bytes.size);
}

bool table_refresh(struct table *table)
{
    if (table->is_final)
        return table->is_whole;
    size_t size;
    int file = file_open(table->path, &size);
    if (file < 0)
        return parse_packed(table);
    const uint8_t *data = size > table->parsed ? map_at_least(table, file, size) : NULL;
    close(file);
    return parse(table, data, size);
}

void table_close(struct table *table)
{
    ARRAY_EACH(entry, table->entries)
        free(entry->text);
    ARRAY_EACH(mapping, table->mappings)
        munmap((void *)mapping->data, mapping->size);
    ARRAY_FREE(table->entries);
    ARRAY_FREE(table->mappings);
    ARRAY_FREE(table->modules);
    table->parsed = 0;
    table->is_final = false;
}

static struct table_entry *find(struct table *table, uint32_t number, enum table_kind kind)
{
    /* An entry is written before the record that names it. */
    if (number > table->entries.count)
        table_refresh(table);
    if (!number || number > table->entries.count || table->entries.items[number - 1].kind != kind)
        return NULL;
    return &table->entries.items[number - 1];
}

struct span table_get(struct table *table, uint32_t number, enum table_kind kind)
{
    const struct table_entry *entry = find(table, number, kind);
    return entry ? (struct span){entry->data, entry->size} : (struct span){0};
}

const char *table_text(struct table *table, uint32_t number, enum table_kind kind, size_t offset)
{
    struct table_entry *entry = find(table, number, kind);
    if (!entry || entry->size < offset)
        return NULL;
    if (!entry->text)
        entry->text = memory_copy(entry->data, entry->size);
    return entry->text + offset;
}

bool table_read(struct table *table, uint32_t number, enum table_kind kind, void *head, size_t size)
{
    struct span entry = table_get(table, number, kind);
    if (!entry.data || entry.size < size)
        return false;
    memcpy(head, entry.data, size);
    return true;
}

size_t table_read_up_to(struct table *table, uint32_t number, enum table_kind kind, void *bytes,
                        size_t room)
{
    size_t size = table_get(table, number, kind).size;
    size = size < room ? size : room;
    return table_read(table, number, kind, bytes, size) ? size : 0;
}

bool table_module_at(struct table *table, uint32_t stack, uint64_t address, struct module *module)
{
    for (size_t i = table->modules.count; i-- > 0;) {
        uint32_t number = table->modules.items[i];
        if (number < stack &&
            table_read(table, number, TABLE_MODULE, &module->head, sizeof module->head) &&
            address >= module->head.start && address < module->head.end &&
            module->head.build_id_size <= BUILD_ID_LIMIT) {
            module->path = table_text(table, number, TABLE_MODULE, sizeof module->head);
            return true;
        }
    }
    return false;
}
