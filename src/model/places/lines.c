#include "model/places/lines.h"

#include "format/recording.h"
#include "symbols/source_text.h"
#include "symbols/store_file.h"

struct lines {
    const struct frame_filter *filter;
    struct symbols *symbols;
    struct store store;
    struct map launches_read;
};

struct lines *lines_new(const struct frame_filter *filter)
{
    struct lines *lines = NEW(struct lines);
    *lines = (struct lines){.filter = filter, .symbols = symbols_new(filter)};
    return lines;
}

void lines_free(struct lines *lines)
{
    symbols_free(lines->symbols);
    store_free(&lines->store);
    map_clear(&lines->launches_read, NULL);
    free(lines);
}

bool lines_read_stack(struct table *table, uint32_t number, struct table_stack *stack,
                      size_t *depth)
{
    const size_t head = offsetof(struct table_stack, addresses);
    size_t size = table_read_up_to(table, number, TABLE_STACK, stack, sizeof *stack);
    *depth = size < head ? 0 : (size - head) / sizeof stack->addresses[0];
    return size >= head;
}

struct used_file lines_used_module(const struct process *process, const struct module *module)
{
    const struct table_module *head = &module->head;
    uint64_t age = (uint64_t)process_time(process, head->ticks) - process->start_time;
    return (struct used_file){
        module->path, {head->build_id, head->build_id_size}, process->control.start_realtime + age};
}

struct used_file lines_used_source(const struct process *process, const char *path)
{
    return (struct used_file){.path = path, .time = process->control.start_realtime};
}

/* False if it has been read before. */
static bool read_launch(struct lines *lines, const struct process *process)
{
    char *path =
        memory_format("%s/%s" LINES_SUFFIX, process->recording->path, process->launch->name);
    void **was_read = map_slot_string(&lines->launches_read, path);
    bool is_new = !*was_read;
    *was_read = lines;
    if (is_new)
        store_read(&lines->store, path);
    free(path);
    return is_new;
}

/* The ranks of a job store much the same, so a launch's file is read only for what is new. */
static struct stored_item *find_stored(struct lines *lines, const struct process *process,
                                       const struct used_file *used, uint64_t number,
                                       const struct stored_file **file)
{
    struct stored_item *item;
    do {
        *file = store_find(&lines->store, used);
        item = *file ? map_get_number(&(*file)->items, number) : NULL;
    } while (!item && read_launch(lines, process));
    return item;
}

/* A module without a build id that has changed since gets one that no file has. */
static struct build_id id_on_disk(const struct used_file *used)
{
    static const uint8_t none[1];
    return used->build_id.size || !used->path || used_file_is_unchanged(used)
               ? used->build_id
               : (struct build_id){none, sizeof none};
}

static enum module_state state_on_disk(struct lines *lines, const struct used_file *used)
{
    struct build_id id = id_on_disk(used);
    return symbols_module_state(lines->symbols, used->path, id.bytes, id.size);
}

static struct resolved resolve_on_disk(struct lines *lines, const struct used_file *used,
                                       uint64_t offset)
{
    struct build_id id = id_on_disk(used);
    struct resolved found = {.state = state_on_disk(lines, used)};
    found.frames =
        symbols_resolve(lines->symbols, used->path, id.bytes, id.size, offset, &found.count);
    return found;
}

struct resolved lines_resolve(struct lines *lines, const struct process *process,
                              const struct module *module, uint64_t address)
{
    struct used_file used = lines_used_module(process, module);
    uint64_t offset = address - module->head.bias;
    const struct stored_file *file = NULL;
    struct stored_item *item = used.path ? find_stored(lines, process, &used, offset, &file) : NULL;
    /* This machine may have a debug file that the program's had not. */
    if (!item || !item->list.frames.count ||
        (file->state != MODULE_HAS_LINES && state_on_disk(lines, &used) == MODULE_HAS_LINES))
        return resolve_on_disk(lines, &used, offset);
    if (!item->has_owners)
        symbols_set_owners(lines->filter, file->first.path, offset, &item->list);
    item->has_owners = true;
    return (struct resolved){item->list.frames.items, item->list.frames.count, file->state};
}

bool lines_has_source_file(const struct process *process, const struct frame *frame)
{
    struct used_file used = lines_used_source(process, frame->file);
    return frame->file && frame->line && used_file_is_unchanged(&used);
}

char *lines_source(struct lines *lines, const struct process *process, const struct frame *frame)
{
    struct used_file used = lines_used_source(process, frame->file);
    const struct stored_file *file;
    const struct stored_item *item =
        frame->file ? find_stored(lines, process, &used, frame->line, &file) : NULL;
    char *text = item ? memory_string(item->text) : NULL;
    if (!text && lines_has_source_file(process, frame))
        source_text_read(frame->file, &(uint64_t){frame->line}, 1, &text);
    return text;
}
