#include "recorder/python/exports.h"

#include <stdint.h>
#include <string.h>

struct exports {
    const Elf64_Sym *symbols;
    const char *strings;
    const uint32_t *gnu_hash, *hash;
};

/* The loader makes an entry an address only if it can write to it. */
static const void *dynamic_address(const struct dl_phdr_info *module, Elf64_Sxword tag)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const Elf64_Dyn *entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
        while (entry->d_tag != DT_NULL && entry->d_tag != tag)
            entry++;
        uintptr_t value = entry->d_un.d_ptr;
        if (entry->d_tag == tag)
            return (const void *)(value < module->dlpi_addr ? module->dlpi_addr + value : value);
    }
    return NULL;
}

static int defines(const struct exports *exports, uint32_t index, const char *name)
{
    const Elf64_Sym *symbol = &exports->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(exports->strings + symbol->st_name, name) == 0;
}

/* The table has its counts, a Bloom filter, the buckets, and a word for each symbol, whose lowest
 * bit ends a chain. */
static uint32_t find_by_gnu_hash(const struct exports *exports, const char *name)
{
    uint32_t hash = 5381, bucket_count = exports->gnu_hash[0], first = exports->gnu_hash[1];
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    const uint32_t *buckets = exports->gnu_hash + 4 + 2 * (size_t)exports->gnu_hash[2];
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        if (defines(exports, index, name))
            return index;
        if (buckets[bucket_count + index - first] & 1)
            break;
    }
    return 0;
}

/* For a module with only the older table, which is rare, and gives the count of symbols. */
static uint32_t find_in_turn(const struct exports *exports, const char *name)
{
    for (uint32_t index = 1; exports->hash && index < exports->hash[1]; index++)
        if (defines(exports, index, name))
            return index;
    return 0;
}

void *exports_find(const struct dl_phdr_info *module, const char *name)
{
    const struct exports exports = {
        dynamic_address(module, DT_SYMTAB), dynamic_address(module, DT_STRTAB),
        dynamic_address(module, DT_GNU_HASH), dynamic_address(module, DT_HASH)};
    if (!exports.symbols || !exports.strings)
        return NULL;
    uint32_t index =
        exports.gnu_hash ? find_by_gnu_hash(&exports, name) : find_in_turn(&exports, name);
    return index ? (void *)(module->dlpi_addr + exports.symbols[index].st_value) : NULL;
}
