#include "recorder/xpti/ur_version.h"

#include <dlfcn.h>
#include <link.h>

#include "base/hash.h"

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
    uintptr_t names = 0, size = 0;
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    /* glibc relocates the entry, unless the dynamic section is read-only. */
    if (names < library->l_addr)
        names += library->l_addr;
    struct fingerprint fingerprint = {0};
    for (const char *name = (const char *)names; name < (const char *)names + size;
         name += strlen(name) + 1)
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
    Dl_info info;
    struct link_map *library;
    if (!dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP))
        return NULL;
    struct fingerprint loaded = exported(library);
    for (const struct callback_version *version = ur_versions; version->name; version++) {
        struct fingerprint known = described(version);
        if (known.sum == loaded.sum && known.count == loaded.count)
            return version;
    }
    return NULL;
}
