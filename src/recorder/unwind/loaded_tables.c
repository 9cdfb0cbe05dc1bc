#include "recorder/unwind/loaded_tables.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>
#include <sys/auxv.h>

struct search {
    uintptr_t address;
    struct dl_phdr_info *found;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            memcpy(search->found, module, offsetof(struct dl_phdr_info, dlpi_adds));
            return true;
        }
    }
    return false;
}

#if __GLIBC_PREREQ(2, 35)
/* Preferred because it takes no lock: a child that is forked while another thread is inside
 * dl_iterate_phdr inherits that one held. Looked up, so that an older glibc can still load us. */
static __typeof__(_dl_find_object) *find_object;

__attribute__((constructor)) static void look_up_find_object(void)
{
    find_object = dlvsym(RTLD_DEFAULT, "_dl_find_object", "GLIBC_2.35");
    if (!find_object)
        dlerror(); /* or the program would take the message for its own */
}

/* A library's mapping starts with its ELF header. The program's may be told of in pieces. */
static bool describe(const struct dl_find_object *object, struct dl_phdr_info *module)
{
    const struct link_map *map = object->dlfo_link_map;
    const Elf64_Ehdr *header = object->dlfo_map_start;
    bool has_header = memcmp(header, ELFMAG, SELFMAG) == 0;
    *module = (struct dl_phdr_info){
        .dlpi_addr = map->l_addr,
        .dlpi_name = map->l_name,
        .dlpi_phdr = (const Elf64_Phdr *)(has_header ? (uintptr_t)header + header->e_phoff
                                                     : getauxval(AT_PHDR)),
        .dlpi_phnum = has_header ? header->e_phnum : getauxval(AT_PHNUM),
    };
    return has_header || !map->l_name[0];
}
#endif

bool loaded_module_find(uintptr_t address, struct dl_phdr_info *module)
{
#if __GLIBC_PREREQ(2, 35)
    struct dl_find_object object;
    if (find_object && find_object((void *)address, &object) != 0)
        return false;
    if (find_object && describe(&object, module))
        return true;
#endif
    return dl_iterate_phdr(search_module, &(struct search){address, module});
}

const uint8_t *loaded_tables_find(uintptr_t address)
{
    struct dl_phdr_info module;
    if (!loaded_module_find(address, &module))
        return NULL;
    for (size_t i = 0; i < module.dlpi_phnum; i++)
        if (module.dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            return (const uint8_t *)(module.dlpi_addr + module.dlpi_phdr[i].p_vaddr);
    return NULL;
}
