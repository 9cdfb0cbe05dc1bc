#include "recorder/xpti/library.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const struct link_map *library_at(const void *address)
{
    Dl_info info;
    struct link_map *library;
    return dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP) ? library : NULL;
}

uintptr_t library_number(const struct link_map *library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

const void *library_table(const struct link_map *library, Elf64_Sxword tag)
{
    uintptr_t address = library_number(library, tag);
    /* glibc relocates the entry, unless the dynamic section is read-only. */
    return (const void *)(address && address < library->l_addr ? address + library->l_addr
                                                               : address);
}

void **library_find_import(const struct link_map *library, const char *name)
{
    const Elf64_Rela *imports = library_table(library, DT_JMPREL);
    const Elf64_Sym *symbols = library_table(library, DT_SYMTAB);
    const char *names = library_table(library, DT_STRTAB);
    size_t count = library_number(library, DT_PLTRELSZ) / sizeof *imports;
    for (size_t i = 0; imports && symbols && names && i < count; i++)
        if (strcmp(names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name, name) == 0)
            return (void **)(library->l_addr + imports[i].r_offset);
    return NULL;
}

static uintptr_t page_of(uintptr_t address)
{
    return address - address % getpagesize();
}

/* Whether the loader made the page of this address read-only once it had filled it in. */
static int has_sealed(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO && (uintptr_t)address >= page_of(start) &&
            (uintptr_t)address < page_of(start + segment->p_memsz))
            return true;
    }
    return false;
}

void library_set_import(void **import, void *function)
{
    void *page = (void *)page_of((uintptr_t)import);
    bool is_sealed = dl_iterate_phdr(has_sealed, (void *)import);
    if (is_sealed && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    /* Release, paired with the library's own load as it calls the function. */
    __atomic_store_n(import, function, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect(page, 1, PROT_READ);
}
