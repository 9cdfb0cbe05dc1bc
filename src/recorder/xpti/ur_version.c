#include "recorder/xpti/ur_version.h"

#include "base/hash.h"
#include "recorder/xpti/library.h"

/* A set of names, in any order. */
struct fingerprint {
    uint64_t sum, count;
};

static void add_name(struct fingerprint *fingerprint, const char *name)
{
    fingerprint->sum += hash_bytes(0, name, strlen(name));
    fingerprint->count++;
}

/* The library also exports a printer for each type, and a getter for each table. */
static bool is_api_function(const char *name)
{
    return strncmp(name, "ur", 2) == 0 && name[2] >= 'A' && name[2] <= 'Z' &&
           strncmp(name, "urPrint", strlen("urPrint")) != 0 && !strstr(name, "ProcAddrTable");
}

static struct fingerprint exported(const struct link_map *library)
{
    const char *names = library_table(library, DT_STRTAB);
    size_t size = library_number(library, DT_STRSZ);
    struct fingerprint fingerprint = {0};
    for (const char *name = names; name < names + size; name += strlen(name) + 1)
        if (is_api_function(name))
            add_name(&fingerprint, name);
    return fingerprint;
}

static struct fingerprint described(const struct callback_version *version)
{
    struct fingerprint fingerprint = {0};
    for (size_t id = 0; id < version->count; id++)
        if (version->by_id[id].name)
            add_name(&fingerprint, version->by_id[id].name);
    return fingerprint;
}

const struct callback_version *ur_version_find(const void *address)
{
    const struct link_map *library = library_at(address);
    if (!library)
        return NULL;
    struct fingerprint loaded = exported(library);
    for (const struct callback_version *version = ur_versions; version->name; version++) {
        struct fingerprint known = described(version);
        if (known.sum == loaded.sum && known.count == loaded.count)
            return version;
    }
    return NULL;
}
