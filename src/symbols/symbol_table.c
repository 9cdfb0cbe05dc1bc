#include "symbols/symbol_table.h"

#include <gelf.h>

/* A table lists its local symbols first, so of several names for a function a public one wins. */
static void add_section(struct symbol_table *table, Elf *elf, Elf_Data *data, size_t names_section)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_strptr(elf, names_section, symbol.st_name);
        if (!name || !*name)
            continue;
        range_index_add(&table->index, symbol.st_value, symbol.st_value + symbol.st_size,
                        table->names.count);
        ARRAY_PUSH(table->names, name);
    }
}

void symbol_table_add(struct symbol_table *table, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_section(table, elf, elf_getdata(section, NULL), header.sh_link);
    }
}

const char *symbol_table_find(struct symbol_table *table, uint64_t address)
{
    size_t found;
    return range_index_find(&table->index, address, &found) ? table->names.items[found] : NULL;
}

void symbol_table_free(struct symbol_table *table)
{
    ARRAY_FREE(table->names);
    range_index_free(&table->index);
}
