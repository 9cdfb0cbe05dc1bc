#include "model/places/line_finder.h"

#include "model/places/lines.h"
#include "model/places/python_frames.h"
#include "symbols/source_text.h"

enum { TEXT_LIMIT = 1000 };

/* The offsets or lines that are still to be looked up in one file. */
struct wishes {
    struct stored_file *file;
    bool is_source;
    uint64_t used_at; /* by the first process that had one */
    ARRAY(uint64_t) numbers;
};

static void wish(struct line_finder *finder, struct used_file used, uint64_t number, bool is_source,
                 uint64_t used_at)
{
    struct stored_file *file = used.path && number ? store_add(&finder->store, &used) : NULL;
    if (!file || map_get_number(&file->items, number))
        return;
    store_item(file, number);
    struct wishes **wishes = (struct wishes **)map_slot_number(&finder->wishes, (uintptr_t)file);
    if (!*wishes)
        *(*wishes = NEW(struct wishes)) =
            (struct wishes){.file = file, .is_source = is_source, .used_at = used_at};
    ARRAY_PUSH((*wishes)->numbers, number);
}

static void wish_text(struct line_finder *finder, struct used_file source, uint32_t line)
{
    wish(finder, source, line, true, source.time);
}

static void note_stack(struct line_finder *finder, struct process *process, uint32_t number)
{
    struct table_stack stack;
    struct module module;
    size_t depth;
    lines_read_stack(&process->table, number, &stack, &depth);
    for (size_t i = 0; i < depth; i++)
        if (table_module_at(&process->table, number, stack.addresses[i], &module))
            wish(finder, lines_used_module(process, &module), stack.addresses[i] - module.head.bias,
                 false, lines_used_source(process, NULL).time);
}

/* `known` has the files and lines of this table that were noted, since stacks share most. */
static void note_python_stack(struct line_finder *finder, struct process *process, uint32_t number,
                              struct map *known)
{
    struct table_python_stack stack;
    size_t depth;
    python_frames_read(&process->table, number, &stack, &depth);
    for (const struct table_python_frame *at = stack.frames; at < stack.frames + depth; at++) {
        void **is_known = map_slot_number(known, (uint64_t)at->file << 32 | at->line);
        char *path = *is_known ? NULL : python_frames_file(&process->table, at->file);
        wish_text(finder, lines_used_source(process, path), at->line);
        *is_known = known;
        free(path);
    }
}

static void note_site(struct line_finder *finder, struct process *process, uint32_t number)
{
    struct table_site site;
    if (table_read(&process->table, number, TABLE_SITE, &site, sizeof site))
        wish_text(
            finder,
            lines_used_source(process, table_text(&process->table, site.file, TABLE_BYTES, 0)),
            site.line);
}

void line_finder_note(struct line_finder *finder, struct process *process, size_t *seen)
{
    struct map python_lines = {0};
    table_refresh(&process->table);
    while (*seen < process->table.entries.count) {
        enum table_kind kind = process->table.entries.items[*seen].kind;
        uint32_t number = ++*seen;
        if (kind == TABLE_STACK)
            note_stack(finder, process, number);
        else if (kind == TABLE_PYTHON_STACK)
            note_python_stack(finder, process, number, &python_lines);
        else if (kind == TABLE_SITE)
            note_site(finder, process, number);
    }
    map_clear(&python_lines, NULL);
}

static void find_texts(const struct wishes *wishes)
{
    char **texts = memory_zeroed(wishes->numbers.count, sizeof *texts);
    source_text_read(wishes->file->first.path, wishes->numbers.items, wishes->numbers.count, texts);
    for (size_t i = 0; i < wishes->numbers.count; i++) {
        if (texts[i] && strlen(texts[i]) <= TEXT_LIMIT)
            store_item(wishes->file, wishes->numbers.items[i])->text = texts[i];
        else
            free(texts[i]);
    }
    free(texts);
}

/* A module that is gone or rebuilt stores nothing, so that a reader looks for it anew. */
static void find_frames(struct line_finder *finder, const struct wishes *wishes,
                        const struct frame_filter *filter)
{
    struct stored_file *file = wishes->file;
    struct frame_list *lists = memory_zeroed(wishes->numbers.count, sizeof *lists);
    enum module_state state =
        symbols_resolve_all(filter, file->first.path, file->first.build_id, wishes->numbers.items,
                            wishes->numbers.count, lists);
    for (size_t i = 0; i < wishes->numbers.count; i++) {
        if (state > MODULE_NO_LINES) {
            frame_list_free(&lists[i]);
            continue;
        }
        file->state = state;
        store_item(file, wishes->numbers.items[i])->list = lists[i];
        ARRAY_EACH(frame, lists[i].frames)
            wish_text(finder, (struct used_file){.path = frame->file, .time = wishes->used_at},
                      frame->line);
    }
    free(lists);
}

static int compare_numbers(const void *first, const void *second)
{
    return COMPARE(*(const uint64_t *)first, *(const uint64_t *)second);
}

static void free_wishes(void *value)
{
    struct wishes *wishes = value;
    ARRAY_FREE(wishes->numbers);
    free(wishes);
}

/* Frames wish for their texts, which a later pass finds. */
static void run_pass(struct line_finder *finder, const struct frame_filter *filter)
{
    struct map due = finder->wishes;
    struct wishes *wishes;
    finder->wishes = (struct map){0};
    MAP_EACH(wishes, &due) {
        ARRAY_SORT(wishes->numbers, compare_numbers);
        if (!wishes->file->first.build_id.size && !used_file_is_unchanged(&wishes->file->first))
            continue;
        if (wishes->is_source)
            find_texts(wishes);
        else
            find_frames(finder, wishes, filter);
    }
    map_clear(&due, free_wishes);
}

bool line_finder_run(struct line_finder *finder)
{
    if (!map_count(&finder->wishes))
        return false;
    struct frame_filter *filter = frame_filter_new();
    while (map_count(&finder->wishes))
        run_pass(finder, filter);
    frame_filter_free(filter);
    return true;
}

void line_finder_free(struct line_finder *finder)
{
    map_clear(&finder->wishes, free_wishes);
    store_free(&finder->store);
}
