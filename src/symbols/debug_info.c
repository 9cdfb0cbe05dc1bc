#include "symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "symbols/die_name.h"
#include "symbols/elf_file.h"
#include "symbols/function_name.h"
#include "symbols/range_index.h"
#include "symbols/source_path.h"

/* Bounds the recursion on a damaged file. */
enum { DEEPEST_NESTING = 256 };

struct die_list {
    ARRAY(Dwarf_Die) dies;
};

struct unit {
    Dwarf_Die root; /* with -gsplit-dwarf the skeleton, which keeps the ranges and the lines */
    bool indexed;
    struct die_list functions;
    struct range_index function_index;
};

struct debug_info {
    Dwarf *dwarf;
    Elf *supplement_file;
    Dwarf *supplement;
    ARRAY(struct unit) units;
    struct range_index unit_index;
};

/* False if the entry has no code. */
static bool index_ranges(struct range_index *index, Dwarf_Die *die, size_t value)
{
    size_t before = index->ranges.count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        range_index_add(index, start, end, value);
    return index->ranges.count > before;
}

/* libdw's own lookup relies on .debug_aranges, which clang does not write. */
static void index_units(struct debug_info *info)
{
    Dwarf_Die root;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0;) {
        if (root.addr && index_ranges(&info->unit_index, &root, info->units.count))
            ARRAY_PUSH(info->units, (struct unit){.root = root});
    }
}

/* dwz moves what several modules share into one file. libdw would keep a descriptor for it. */
static void open_supplement(struct debug_info *info, const char *path)
{
    const char *name;
    const void *build_id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &build_id);
    if (size <= 0)
        return;
    info->supplement_file = elf_file_open_supplement(path, name, (struct build_id){build_id, size});
    if (info->supplement_file)
        info->supplement = dwarf_begin_elf(info->supplement_file, DWARF_C_READ, NULL);
    if (info->supplement)
        dwarf_setalt(info->dwarf, info->supplement);
}

struct debug_info *debug_info_open(Elf *elf, const char *path)
{
    struct debug_info *info = NEW(struct debug_info);
    info->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (info->dwarf) {
        dwarf_new_oom_handler(info->dwarf, memory_exhausted);
        open_supplement(info, path);
        index_units(info);
    }
    if (info->units.count > 0)
        return info;
    debug_info_close(info);
    return NULL;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    ARRAY_EACH(unit, info->units) {
        ARRAY_FREE(unit->functions.dies);
        range_index_free(&unit->function_index);
    }
    ARRAY_FREE(info->units);
    range_index_free(&info->unit_index);
    dwarf_end(info->dwarf);
    dwarf_end(info->supplement);
    elf_end(info->supplement_file);
    free(info);
}

/* gcc puts a lambda's code in its class, and that in the function where it was written. */
static bool may_hold_functions(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static void index_functions(struct unit *unit, Dwarf_Die *scope, int depth)
{
    Dwarf_Die die;
    if (depth == DEEPEST_NESTING || dwarf_child(scope, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            index_ranges(&unit->function_index, &die, unit->functions.dies.count))
            ARRAY_PUSH(unit->functions.dies, die);
        if (may_hold_functions(tag))
            index_functions(unit, &die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static Dwarf_Die *find_function(struct unit *unit, uint64_t address)
{
    if (!unit->indexed) {
        uint8_t type = 0;
        Dwarf_Die split = {0};
        dwarf_cu_info(unit->root.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
        index_functions(unit, type == DW_UT_skeleton && split.addr ? &split : &unit->root, 0);
        unit->indexed = true;
    }
    size_t found;
    if (!range_index_find(&unit->function_index, address, &found))
        return NULL;
    return &unit->functions.dies.items[found];
}

/* Appends the inlined calls below `scope` that hold the address, outermost first. */
static void find_inlined_calls(Dwarf_Die scope, uint64_t address, struct die_list *calls)
{
    Dwarf_Die die;
    int status = dwarf_child(&scope, &die);
    while (status == 0) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram || dwarf_haspc(&die, address) != 1) {
            status = dwarf_siblingof(&die, &die);
            continue;
        }
        if (tag == DW_TAG_inlined_subroutine)
            ARRAY_PUSH(calls->dies, die);
        scope = die;
        status = dwarf_child(&scope, &die);
    }
}

static char *full_path(struct unit *unit, const char *name)
{
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(&unit->root, DW_AT_comp_dir, &attribute));
    return name ? source_path_join(directory, name) : NULL;
}

static struct frame position_of_instruction(struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->root, address);
    int line = 0;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct frame){0};
    return (struct frame){.file = full_path(unit, dwarf_linesrc(row, NULL, NULL)), .line = line};
}

static struct frame position_of_call(struct unit *unit, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_getsrcfiles(&unit->root, &files, NULL) != 0)
        return (struct frame){0};
    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line);
    return (struct frame){.file = full_path(unit, dwarf_filesrc(files, file, NULL, NULL)),
                          .line = line};
}

/* The line table places the innermost frame. Each inlined call places the frame around it. */
static void append_frames(struct unit *unit, uint64_t address, const char *symbol,
                          struct frame_list *list)
{
    Dwarf_Die *function = find_function(unit, address);
    struct die_list calls = {0};
    if (function)
        find_inlined_calls(*function, address, &calls);
    struct frame frame = position_of_instruction(unit, address);
    for (size_t i = calls.dies.count; i-- > 0;) {
        frame.function = die_name_of_function(&calls.dies.items[i], NULL);
        frame.inlined = true;
        ARRAY_PUSH(list->frames, frame);
        frame = position_of_call(unit, &calls.dies.items[i]);
    }
    if (function)
        frame.function = die_name_of_function(function, symbol);
    else if (symbol)
        frame.function = function_name_from_symbol(symbol);
    ARRAY_PUSH(list->frames, frame);
    ARRAY_FREE(calls.dies);
}

void debug_info_find(struct debug_info *info, uint64_t address, const char *symbol,
                     struct frame_list *list)
{
    size_t found;
    if (range_index_find(&info->unit_index, address, &found))
        append_frames(&info->units.items[found], address, symbol, list);
}
