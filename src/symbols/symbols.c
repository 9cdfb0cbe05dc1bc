#include "symbols/symbols.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/function_name.h"
#include "symbols/symbol_table.h"

/* One build of one file. */
struct module {
    char *path;
    enum module_state state;
    Elf *file, *debug_file;
    struct symbol_table symbol_table;
    bool has_symbols; /* they are read when the first is wanted */
    struct debug_info *debug_info;
    struct map frames_by_offset; /* of struct frame_list */
};

struct symbols {
    const struct frame_filter *filter;
    struct map modules; /* by path and build id */
};

static struct frame bare_frame(const char *path)
{
    return (struct frame){.module_path = path, .module = path ? basename(path) : NULL};
}

static void read_module(struct module *module, const char *path, const struct frame_filter *filter)
{
    /* Every stack ends in libc. Where its debug package is installed, inflating that would take
     * longer than all the rest, for lines that nobody asked about. */
    struct frame frame = bare_frame(module->path);
    bool wants_lines = frame_filter_owner(filter, &frame) != FRAME_SYSTEM;
    char *debug_path = NULL;
    if (wants_lines)
        module->debug_info = debug_info_open(module->file, path);
    if (!module->debug_info)
        module->debug_file = elf_file_open_debug(module->file, path, &debug_path);
    if (module->debug_file && wants_lines)
        module->debug_info = debug_info_open(module->debug_file, debug_path);
    free(debug_path);
}

/* MODULE_NO_LINES if the file at its path is the right one. */
static enum module_state open_file(struct module *module, struct build_id build_id)
{
    if (!module->path || (access(module->path, F_OK) != 0 && errno != EACCES))
        return MODULE_MISSING;
    module->file = elf_file_open(module->path);
    if (!module->file)
        return MODULE_UNREADABLE;
    if (elf_file_has_build_id(module->file, build_id))
        return MODULE_NO_LINES;
    elf_end(module->file);
    module->file = NULL;
    return MODULE_REBUILT;
}

static struct module *open_module(const char *path, struct build_id build_id,
                                  const struct frame_filter *filter)
{
    struct module *module = NEW(struct module);
    char *other_path = NULL;
    module->path = path && *path ? memory_string(path) : NULL;
    module->state = open_file(module, build_id);
    if (!module->file)
        module->file = elf_file_open_by_build_id(build_id, &other_path);
    if (module->file) {
        read_module(module, other_path ? other_path : path, filter);
        module->state = module->debug_info ? MODULE_HAS_LINES : MODULE_NO_LINES;
    }
    free(other_path);
    return module;
}

static struct module *find_module(struct symbols *symbols, const char *path,
                                  struct build_id build_id)
{
    void **slot = build_slot(&symbols->modules, path, build_id);
    if (!*slot)
        *slot = open_module(path, build_id, symbols->filter);
    return *slot;
}

static const char *find_symbol(struct module *module, uint64_t address)
{
    if (!module->has_symbols && module->debug_file)
        symbol_table_add(&module->symbol_table, module->debug_file);
    if (!module->has_symbols && module->file)
        symbol_table_add(&module->symbol_table, module->file);
    module->has_symbols = true;
    return symbol_table_find(&module->symbol_table, address);
}

static void find_frames(struct module *module, uint64_t offset, struct frame_list *list)
{
    /* A return address may already belong to the next line, or the next function. */
    uint64_t call = offset - 1;
    const char *symbol = find_symbol(module, call);
    if (module->debug_info)
        debug_info_find(module->debug_info, call, symbol, list);
    if (list->frames.count == 0)
        ARRAY_PUSH(list->frames,
                   (struct frame){.function = symbol ? function_name_from_symbol(symbol) : NULL});
}

void symbols_set_owners(const struct frame_filter *filter, const char *module_path, uint64_t offset,
                        struct frame_list *list)
{
    ARRAY_EACH(frame, list->frames) {
        frame->module_path = module_path;
        frame->module = bare_frame(module_path).module;
        frame->offset = offset;
        frame->owner = frame_filter_owner(filter, frame);
    }
}

static void free_frames(void *list)
{
    frame_list_free(list);
    free(list);
}

static void free_module(void *value)
{
    struct module *module = value;
    map_clear(&module->frames_by_offset, free_frames);
    debug_info_close(module->debug_info);
    symbol_table_free(&module->symbol_table);
    elf_end(module->debug_file);
    elf_end(module->file);
    free(module->path);
    free(module);
}

struct symbols *symbols_new(const struct frame_filter *filter)
{
    struct symbols *symbols = NEW(struct symbols);
    symbols->filter = filter;
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (symbols)
        map_clear(&symbols->modules, free_module);
    free(symbols);
}

const struct frame *symbols_resolve(struct symbols *symbols, const char *module_path,
                                    const uint8_t *build_id, size_t build_id_size, uint64_t offset,
                                    size_t *count)
{
    struct module *module =
        find_module(symbols, module_path, (struct build_id){build_id, build_id_size});
    void **slot = map_slot_number(&module->frames_by_offset, offset);
    if (!*slot) {
        find_frames(module, offset, *slot = NEW(struct frame_list));
        symbols_set_owners(symbols->filter, module->path, offset, *slot);
    }
    const struct frame_list *list = *slot;
    *count = list->frames.count;
    return list->frames.items;
}

enum module_state symbols_module_state(struct symbols *symbols, const char *module_path,
                                       const uint8_t *build_id, size_t build_id_size)
{
    return find_module(symbols, module_path, (struct build_id){build_id, build_id_size})->state;
}

enum module_state symbols_resolve_all(const struct frame_filter *filter, const char *module_path,
                                      struct build_id build_id, const uint64_t *offsets,
                                      size_t count, struct frame_list *lists)
{
    struct module *module = open_module(module_path, build_id, filter);
    enum module_state state = module->state;
    module->symbol_table.wanted = offsets;
    module->symbol_table.wanted_count = count;
    for (size_t i = 0; i < count; i++)
        find_frames(module, offsets[i], &lists[i]);
    free_module(module);
    return state;
}
