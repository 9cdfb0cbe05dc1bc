#include "gate/image.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { PART_LIMIT = 32 };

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

/* Its program headers; returns their end. They are read from its file, since until the program has
 * started, an auditor's dladdr crashes in some releases of glibc, such as Debian 11's 2.31. */
static const Elf64_Phdr *read_parts(const struct image *image, Elf64_Phdr parts[PART_LIMIT])
{
    int file = open(image->map->l_name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return parts;
    Elf64_Ehdr header;
    ssize_t size = 0;
    if (read(file, &header, sizeof header) == sizeof header)
        size = pread(file, parts, MIN(header.e_phnum, PART_LIMIT) * sizeof *parts,
                     (off_t)header.e_phoff);
    close(file);
    return parts + MAX(size, 0) / sizeof *parts;
}

size_t image_tls_size(const struct image *image)
{
    Elf64_Phdr parts[PART_LIMIT];
    for (const Elf64_Phdr *end = read_parts(image, parts), *part = parts; part < end; part++)
        if (part->p_type == PT_TLS)
            return part->p_memsz + part->p_align;
    return 0;
}

bool image_mentions(const struct image *image, const char *word)
{
    Elf64_Phdr parts[PART_LIMIT];
    for (const Elf64_Phdr *end = read_parts(image, parts), *part = parts; part < end; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & PF_R) &&
            memmem((const char *)image->map->l_addr + part->p_vaddr, part->p_filesz, word,
                   strlen(word)))
            return true;
    return false;
}
