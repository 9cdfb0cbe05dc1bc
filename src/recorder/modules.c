#include "recorder/modules.h"

#include <elf.h>
#include <link.h>
#include <stdlib.h>

#include "base/hash.h"
#include "format/clock.h"
#include "recorder/table.h"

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

static void note_module(const struct dl_phdr_info *info)
{
    struct table_module module = describe(info);
    uint64_t hash =
        hash_bytes(hash_bytes(0, &module, sizeof module), info->dlpi_name, strlen(info->dlpi_name));
    for (size_t i = 0; i < process->module_count; i++) {
        if (process->modules[i].hash == hash) {
            process->modules[i].seen = true;
            return;
        }
    }
    if (process->module_count == MODULE_LIMIT)
        return;
    module.ticks = clock_ticks(settings.clock_source);
    const char *path = full_path(info->dlpi_name);
    uint32_t number = table_append(TABLE_MODULE, &module, sizeof module, path, strlen(path));
    if (number)
        process->modules[process->module_count++] = (struct known_module){hash, number, true};
}

static void note_unloads(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < process->module_count; i++) {
        struct known_module module = process->modules[i];
        struct table_unload unload = {clock_ticks(settings.clock_source), module.number, 0};
        if (module.seen)
            process->modules[kept++] = (struct known_module){module.hash, module.number, false};
        else
            table_append(TABLE_UNLOAD, &unload, sizeof unload, NULL, 0);
    }
    process->module_count = kept;
}

struct walk {
    struct guard guard;
    bool locked, changed;
};

/* The process's lock is taken inside the dynamic loader's, never the other way round. */
static int visit(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    if (!walk->locked) {
        walk->locked = true;
        unsigned long long changes = info->dlpi_adds + info->dlpi_subs;
        if (!process_lock(&walk->guard) || changes == process->loader_changes)
            return 1;
        process->loader_changes = changes;
        walk->changed = true;
    }
    note_module(info);
    return 0;
}

void modules_update(void)
{
    struct walk walk = {0};
    dl_iterate_phdr(visit, &walk);
    if (walk.changed)
        note_unloads();
    if (walk.locked)
        process_unlock(&walk.guard);
}
