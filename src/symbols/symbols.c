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
    struct debug_info *debug_info;
    struct map frames_by_offset; /* of struct frame_list */
};

struct symbols {
    const struct frame_filter *filter;
    struct map modules; /* by path, a NUL and the build id */
};

static struct frame bare_frame(const struct module *module)
{
    return (struct frame){.module_path = module->path,
                          .module = module->path ? basename(module->path) : NULL};
}

static void read_module(struct module *module, const struct frame_filter *filter)
{
    /* Every stack ends in libc. Where its debug package is installed, inflating that would take
     * longer than all the rest, for lines that nobody asked about. */
    struct frame frame = bare_frame(module);
    bool wants_lines = frame_filter_owner(filter, &frame) != FRAME_SYSTEM;
    char *debug_path = NULL;
    if (wants_lines)
        module->debug_info = debug_info_open(module->file, module->path);
    if (!module->debug_info)
        module->debug_file = elf_file_open_debug(module->file, module->path, &debug_path);
    if (module->debug_file) {
        symbol_table_add(&module->symbol_table, module->debug_file);
        if (wants_lines)
            module->debug_info = debug_info_open(module->debug_file, debug_path);
    }
    symbol_table_add(&module->symbol_table, module->file);
    free(debug_path);
}

static enum module_state open_module(struct module *module, struct build_id build_id,
                                     const struct frame_filter *filter)
{
    if (!module->path || (access(module->path, F_OK) != 0 && errno != EACCES))
        return MODULE_MISSING;
    module->file = elf_file_open(module->path);
    if (!module->file)
        return MODULE_UNREADABLE;
    if (!elf_file_has_build_id(module->file, build_id))
        return MODULE_REBUILT;
    read_module(module, filter);
    return module->debug_info ? MODULE_HAS_LINES : MODULE_NO_LINES;
}

static struct module *find_module(struct symbols *symbols, const char *path,
                                  struct build_id build_id)
{
    size_t path_size = (path ? strlen(path) : 0) + 1;
    char *key = memory_zeroed(path_size + build_id.size, 1);
    memcpy(key, path ? path : "", path_size);
    if (build_id.size > 0)
        memcpy(key + path_size, build_id.bytes, build_id.size);
    void **slot = map_slot(&symbols->modules, key, path_size + build_id.size);
    free(key);
    if (!*slot) {
        struct module *module = NEW(struct module);
        module->path = path_size > 1 ? memory_string(path) : NULL;
        module->state = open_module(module, build_id, symbols->filter);
        *slot = module;
    }
    return *slot;
}

static struct frame_list *find_frames(struct module *module, uint64_t offset,
                                      const struct frame_filter *filter)
{
    /* A return address may already belong to the next line, or the next function. */
    uint64_t call = offset - 1;
    const char *symbol = symbol_table_find(&module->symbol_table, call);
    struct frame_list *list = NEW(struct frame_list);
    if (module->debug_info)
        debug_info_find(module->debug_info, call, symbol, list);
    if (list->frames.count == 0)
        ARRAY_PUSH(list->frames,
                   (struct frame){.function = symbol ? function_name_from_symbol(symbol) : NULL});
    ARRAY_EACH(frame, list->frames) {
        frame->module_path = module->path;
        frame->module = bare_frame(module).module;
        frame->offset = offset;
        frame->owner = frame_filter_owner(filter, frame);
    }
    return list;
}

static void free_frames(void *value)
{
    struct frame_list *list = value;
    ARRAY_EACH(frame, list->frames) {
        free((char *)frame->function);
        free((char *)frame->file);
    }
    ARRAY_FREE(list->frames);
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
    if (!*slot)
        *slot = find_frames(module, offset, symbols->filter);
    const struct frame_list *list = *slot;
    *count = list->frames.count;
    return list->frames.items;
}

enum module_state symbols_module_state(struct symbols *symbols, const char *module_path,
                                       const uint8_t *build_id, size_t build_id_size)
{
    return find_module(symbols, module_path, (struct build_id){build_id, build_id_size})->state;
}
