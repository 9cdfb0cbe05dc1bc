#include "gate/image.h"

#include <dlfcn.h>
#include <string.h>

bool image_open(struct image *image, struct link_map *map)
{
    *image = (struct image){.map = map};
    if (!map->l_name[0] || !map->l_ld)
        return false;
    const Elf64_Dyn *soname = NULL;
    for (Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SONAME)
            soname = entry;
        else if (entry->d_tag == DT_SYMTAB)
            image->symbols = entry;
        else if (entry->d_tag == DT_STRTAB)
            image->strings = (const char *)entry->d_un.d_ptr;
        else if (entry->d_tag == DT_HASH)
            image->hash = (const uint32_t *)entry->d_un.d_ptr;
        else if (entry->d_tag == DT_GNU_HASH)
            image->gnu_hash = (const uint32_t *)entry->d_un.d_ptr;
    }
    /* The loader has made these entries addresses only if it could write to them. */
    if (!image->symbols || (uintptr_t)image->strings < map->l_addr)
        return false;
    image->soname = soname ? image->strings + soname->d_un.d_val : basename(map->l_name);
    return true;
}

/* ELF gives the count only by way of a hash table. GNU's has it at the end of the last chain. */
size_t image_symbol_count(const struct image *image)
{
    if (!image->gnu_hash)
        return image->hash ? image->hash[1] : 0;
    uint32_t bucket_count = image->gnu_hash[0], first = image->gnu_hash[1], last = 0;
    const uint32_t *buckets = image->gnu_hash + 4 + 2 * (size_t)image->gnu_hash[2];
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first)
        return first;
    while (!(buckets[bucket_count + last - first] & 1))
        last++;
    return last + 1;
}

/* Its program headers. Returns their end. */
static const Elf64_Phdr *find_parts(const struct image *image, const Elf64_Phdr **parts)
{
    Dl_info info;
    if (!dladdr(image->map->l_ld, &info))
        return *parts = NULL;
    const Elf64_Ehdr *header = info.dli_fbase;
    *parts = (const Elf64_Phdr *)((const char *)header + header->e_phoff);
    return *parts + header->e_phnum;
}

size_t image_tls_size(const struct image *image)
{
    const Elf64_Phdr *parts;
    for (const Elf64_Phdr *end = find_parts(image, &parts), *part = parts; part < end; part++)
        if (part->p_type == PT_TLS)
            return part->p_memsz + part->p_align;
    return 0;
}

bool image_mentions(const struct image *image, const char *word)
{
    const Elf64_Phdr *parts;
    for (const Elf64_Phdr *end = find_parts(image, &parts), *part = parts; part < end; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & PF_R) &&
            memmem((const char *)image->map->l_addr + part->p_vaddr, part->p_filesz, word,
                   strlen(word)))
            return true;
    return false;
}
