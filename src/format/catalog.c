#include "format/catalog.h"

#include <errno.h>
#include <sys/mman.h>

#include "base/embed.h"
#include "format/packed_file.h"

EMBED_TEXT(opencl_meaning, "api/opencl/meaning.api");
EMBED_TEXT(ur_meaning, "api/ur/meaning.api");
EMBED_TEXT(sycl_meaning, "api/sycl/meaning.api");
EMBED_TEXT(cuda_meaning, "api/cuda/meaning.api");
EMBED_TEXT(level_zero_meaning, "api/level-zero/meaning.api");
EMBED_TEXT(nvtx_meaning, "api/nvtx/meaning.api");
EMBED_TEXT(hsa_meaning, "api/hsa/meaning.api");
EMBED_TEXT(atp_meaning, "api/atp/meaning.api");

EMBED_TEXT(opencl_interface, "api/opencl/interface.api");
EMBED_TEXT(opencl_shapes, "api/opencl/shapes.api");
EMBED_TEXT(atp_interface, "api/atp/interface.api");
EMBED_TEXT(atp_shapes, "api/atp/shapes.api");
EMBED_TEXT(hsa_interface, "api/hsa/interface.api");
EMBED_TEXT(nvtx_interface, "api/nvtx/interface.api");

static const struct {
    const char *api, *text;
} meaning_texts[] = {
    {"opencl", opencl_meaning},
    {"ur", ur_meaning},
    {"sycl", sycl_meaning},
    {"cuda", cuda_meaning},
    {"level-zero", level_zero_meaning},
    {"nvtx", nvtx_meaning},
    {"hsa", hsa_meaning},
    {"opencl", atp_meaning},
};

char *catalog_imported_layout(const char *api)
{
    if (strcmp(api, "opencl") == 0)
        return memory_format("%s%s%s%s", opencl_interface, atp_interface, opencl_shapes,
                             atp_shapes);
    return memory_string(strcmp(api, "hsa") == 0 ? hsa_interface : nvtx_interface);
}

struct entry {
    struct script layout, meaning;
    struct schema *schema;
    struct meanings *meanings;
    struct map undescribed; /* a name to its function, which owns the name */
};

static void free_name(void *function)
{
    free((char *)((struct function *)function)->name);
}

static void entry_free(void *pointer)
{
    struct entry *entry = pointer;
    map_clear(&entry->undescribed, free_name);
    meanings_free(entry->meanings);
    schema_free(entry->schema);
    script_free(&entry->layout);
    script_free(&entry->meaning);
    free(entry);
}

/* Calls of a version that the description lacks are all recorded as undescribed functions. They
 * need only its status type, and the newest version has the most of that. */
static const char *described_version(const struct script *layout, const char *version)
{
    const struct statement *versions = script_find(layout, "versions");
    if (!versions || statement_has_word(versions, version))
        return version;
    return ARRAY_LAST(versions->words).text;
}

static bool read_layout(struct script *layout, const char *path, struct error *error)
{
    struct error plain;
    if (script_add_file(layout, path, &plain))
        return true;
    if (layout->texts.count)
        return error_set(error, "%s", plain.message);
    struct span text = packed_file_map(path, SCRIPT_SIZE_LIMIT);
    if (!text.data)
        return errno == ENOENT ? error_set(error, "%s", plain.message)
                               : error_set(error, "%s" PACKED_SUFFIX " cannot be unpacked", path);
    char *name = memory_string(path);
    ARRAY_PUSH(layout->texts, name);
    bool is_read = script_add(layout, name, (const char *)text.data, error);
    munmap((void *)text.data, text.size + 1);
    return is_read;
}

/* An API that this release has no meaning for is still decoded. */
static bool entry_load(struct entry *entry, const char *path, const char *version,
                       struct error *error)
{
    if (!read_layout(&entry->layout, path, error))
        return false;
    entry->schema = schema_new(&entry->layout, described_version(&entry->layout, version), error);
    if (!entry->schema)
        return false;
    for (size_t i = 0; i < COUNT_OF(meaning_texts); i++)
        if (strcmp(meaning_texts[i].api, entry->schema->api) == 0 &&
            !script_add(&entry->meaning, "meaning.api", meaning_texts[i].text, error))
            return false;
    return (entry->meanings = meanings_load(entry->schema, &entry->meaning, error));
}

struct schema *catalog_load(struct catalog *catalog, const char *path, const char *version,
                            struct error *error)
{
    char *key = memory_format("%s %s", path, version);
    struct entry *entry = map_get_string(&catalog->entries, key);
    if (!entry && entry_load(entry = NEW(struct entry), path, version, error)) {
        *map_slot_string(&catalog->entries, key) = entry;
        ARRAY_EACH(function, entry->schema->functions)
            (*function)->number = catalog->function_count++;
    } else if (!entry->meanings) {
        entry_free(entry);
        entry = NULL;
    }
    free(key);
    return entry ? entry->schema : NULL;
}

const struct function *catalog_undescribed(struct catalog *catalog, struct schema *schema,
                                           const char *name)
{
    struct entry *entry;
    MAP_EACH(entry, &catalog->entries) {
        if (entry->schema != schema)
            continue;
        struct function **slot = (struct function **)map_slot_string(&entry->undescribed, name);
        if (!*slot) {
            *slot = schema_add_undescribed(schema, memory_string(name));
            (*slot)->meaning = &meaning_none;
            (*slot)->number = catalog->function_count++;
        }
        return *slot;
    }
    return NULL;
}

void catalog_free(struct catalog *catalog)
{
    map_clear(&catalog->entries, entry_free);
}
