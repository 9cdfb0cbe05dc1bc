#include "recorder/modules.h"

#include <elf.h>
#include <stdlib.h>

#include "base/hash.h"
#include "format/clock.h"
#include "recorder/table.h"
#include "recorder/unwind/loaded_tables.h"

static void find_build_id(struct table_module *module, const char *notes, size_t size,
                          size_t alignment)
{
    size_t mask = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)(notes + at);
        size_t value = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            note->n_descsz <= BUILD_ID_LIMIT && value + note->n_descsz <= size) {
            module->build_id_size = note->n_descsz;
            memcpy(module->build_id, notes + value, note->n_descsz);
        }
        at = (value + note->n_descsz + mask) & ~mask;
    }
}

static struct table_module describe(const struct dl_phdr_info *info)
{
    struct table_module module = {.start = UINT64_MAX, .bias = info->dlpi_addr};
    for (const Elf64_Phdr *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        uint64_t start = info->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_NOTE)
            find_build_id(&module, (const char *)start, part->p_memsz, part->p_align);
        if (part->p_type == PT_LOAD && start < module.start)
            module.start = start;
        if (part->p_type == PT_LOAD && start + part->p_memsz > module.end)
            module.end = start + part->p_memsz;
    }
    return module;
}

/* The program has no name in the list, and a library may have a relative one. */
static const char *full_path(const char *name)
{
    static char path[PATH_MAX];
    return name[0] == '/' || !realpath(name[0] ? name : "/proc/self/exe", path) ? name : path;
}

/* False if the module is known. A known one in its place has been unloaded. */
static bool make_place(const struct table_module *module, uint64_t hash)
{
    for (size_t i = 0; i < process->module_count; i++) {
        struct known_module *known = &process->modules[i];
        if (known->hash == hash)
            return false;
        if (known->start >= module->end || known->end <= module->start)
            continue;
        struct table_unload unload = {clock_ticks(settings.clock_source), known->number, 0};
        table_append(TABLE_UNLOAD, &unload, sizeof unload, NULL, 0);
        *known = process->modules[--process->module_count];
        i--;
    }
    return process->module_count < MODULE_LIMIT;
}

static void note_module(struct table_module module, const char *name)
{
    uint64_t hash = hash_bytes(hash_bytes(0, &module, sizeof module), name, strlen(name));
    struct guard guard;
    if (process_lock(&guard) && make_place(&module, hash)) {
        module.ticks = clock_ticks(settings.clock_source);
        const char *path = full_path(name);
        uint32_t number = table_append(TABLE_MODULE, &module, sizeof module, path, strlen(path));
        if (number)
            process->modules[process->module_count++] =
                (struct known_module){hash, module.start, module.end, number};
    }
    process_unlock(&guard);
}

void modules_note(const uint64_t *addresses, size_t count)
{
    struct table_module last = {0};
    struct dl_phdr_info info;
    for (size_t i = 0; i < count; i++)
        if ((addresses[i] < last.start || addresses[i] >= last.end) &&
            loaded_module_find(addresses[i] - 1, &info))
            note_module(last = describe(&info), info.dlpi_name);
}
