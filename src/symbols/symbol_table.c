#include "symbols/symbol_table.h"

#include <gelf.h>

static int compare_with_function(const void *function, const void *return_address)
{
    const GElf_Sym *symbol = function;
    uint64_t call = *(const uint64_t *)return_address - 1;
    return call < symbol->st_value ? 1 : call - symbol->st_value < symbol->st_size ? 0 : -1;
}

static bool is_wanted(const struct symbol_table *table, const GElf_Sym *symbol)
{
    return !table->wanted_count || bsearch(symbol, table->wanted, table->wanted_count,
                                           sizeof *table->wanted, compare_with_function);
}

/* A table lists its local symbols first, so of several names for a function a public one wins. */
static void add_section(struct symbol_table *table, Elf *elf, Elf_Data *data, size_t names_section)
{
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
            !symbol.st_name || !is_wanted(table, &symbol))
            continue;
        range_index_add(&table->index, symbol.st_value, symbol.st_value + symbol.st_size,
                        table->names.count);
        ARRAY_PUSH(table->names, (struct symbol_name){elf, names_section, symbol.st_name});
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
    if (!range_index_find(&table->index, address, &found))
        return NULL;
    const struct symbol_name *name = &table->names.items[found];
    return elf_strptr(name->elf, name->section, name->offset);
}

void symbol_table_free(struct symbol_table *table)
{
    ARRAY_FREE(table->names);
    range_index_free(&table->index);
}
