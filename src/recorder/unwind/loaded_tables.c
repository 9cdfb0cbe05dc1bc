#include "recorder/unwind/loaded_tables.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>

struct search {
    uintptr_t address;
    const uint8_t *header;
};

static int search_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const uint8_t *header = NULL;
    bool holds_address = false;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            header = (const uint8_t *)start;
        else if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz)
            holds_address = true;
    }
    if (holds_address)
        search->header = header;
    return holds_address;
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
#endif

const uint8_t *loaded_tables_find(uintptr_t address)
{
#if __GLIBC_PREREQ(2, 35)
    struct dl_find_object object;
    if (find_object)
        return find_object((void *)address, &object) == 0 ? object.dlfo_eh_frame : NULL;
#endif
    struct search search = {.address = address};
    dl_iterate_phdr(search_module, &search);
    return search.header;
}
