#include "model/places/python_frames.h"

#include <fnmatch.h>

#include "symbols/source_path.h"

#define EVALUATOR "_PyEval_EvalFrameDefault"
#define INTERPRETER_SOURCES "?(*/)@(Include|Modules|Objects|Parser|Programs|Python)/*"

struct merge {
    struct place *place;
    struct table *table;
    const struct frame_filter *filter;
    struct map *strings;
    const char *interpreter; /* its path */
    struct table_python_stack stack;
    size_t count, added;
};

/* Takes the string. */
static const char *keep(struct merge *merge, char *string)
{
    if (!string)
        return NULL;
    void **slot = map_slot_string(merge->strings, string);
    if (*slot)
        free(string);
    else
        *slot = string;
    return *slot;
}

char *python_frames_file(struct table *table, uint32_t file)
{
    const char *name = table_text(table, file, TABLE_BYTES, 0);
    return !name || name[0] == '<' ? memory_string(name ? name : "<unknown>")
                                   : source_path_join(NULL, name);
}

bool python_frames_read(struct table *table, uint32_t number, struct table_python_stack *stack,
                        size_t *depth)
{
    const size_t head = offsetof(struct table_python_stack, frames);
    size_t size = table_read_up_to(table, number, TABLE_PYTHON_STACK, stack, sizeof *stack);
    *depth = size < head ? 0 : (size - head) / sizeof stack->frames[0];
    return size >= head;
}

static struct frame read_frame(struct merge *merge, const struct table_python_frame *stored)
{
    const char *function = table_text(merge->table, stored->function, TABLE_BYTES, 0);
    struct frame frame = {
        .function = keep(merge, memory_string(function)),
        .file = keep(merge, python_frames_file(merge->table, stored->file)),
        .line = stored->line,
    };
    frame.owner = frame_filter_owner(merge->filter, &frame);
    /* The shipped names of functions are those of native code, such as `_start`. */
    if (frame.owner == FRAME_SYSTEM || frame.owner == FRAME_RUNTIME)
        frame.owner = frame_filter_owner(merge->filter, &(struct frame){.file = frame.file});
    frame.module_path = merge->interpreter;
    frame.module = basename(merge->interpreter);
    return frame;
}

static void add_evaluations(struct merge *merge, uint64_t end)
{
    for (; merge->added < merge->count && merge->stack.frames[merge->added].evaluation < end;
         merge->added++)
        ARRAY_PUSH(merge->place->frames, read_frame(merge, &merge->stack.frames[merge->added]));
}

/* A program that links the interpreter in has code of its own in the same module. */
static bool is_interpreter(const struct merge *merge, const struct frame *frame)
{
    return frame->module_path && strcmp(frame->module_path, merge->interpreter) == 0 &&
           (!frame->file || fnmatch(INTERPRETER_SOURCES, frame->file, FNM_EXTMATCH) == 0);
}

static bool is_evaluator(const struct merge *merge, const struct frame *frame)
{
    return frame->function && strcmp(frame->function, EVALUATOR) == 0 &&
           is_interpreter(merge, frame);
}

/* The evaluator's rare paths may have no name, and its file may be gone. The frames of the calls
 * that are not found must not fall outside native code that called Python back. */
static uint64_t count_unseen_evaluations(const struct merge *merge, bool is_cut)
{
    uint64_t needed = merge->count ? merge->stack.frames[merge->count - 1].evaluation + 1ULL : 0;
    uint64_t seen = 0;
    ARRAY_EACH(frame, merge->place->frames)
        seen += is_evaluator(merge, frame);
    return seen < needed && (!is_cut || !seen) ? needed - seen : 0;
}

static void merge_frames(struct merge *merge, bool is_cut)
{
    struct place *place = merge->place;
    uint64_t evaluations = count_unseen_evaluations(merge, is_cut);
    struct place native = {.frames = place->frames};
    memset(&place->frames, 0, sizeof place->frames);
    ARRAY_EACH(frame, native.frames) {
        if (!is_interpreter(merge, frame)) {
            ARRAY_PUSH(place->frames, *frame);
        } else if (merge->count) {
            add_evaluations(merge, evaluations += is_evaluator(merge, frame));
        } else {
            frame->owner = frame->owner == FRAME_USER ? FRAME_WRAPPER : frame->owner;
            ARRAY_PUSH(place->frames, *frame);
        }
    }
    add_evaluations(merge, UINT64_MAX);
    ARRAY_FREE(native.frames);
}

uint32_t python_frames_native(struct table *table, uint32_t stack)
{
    uint32_t native;
    return table_read(table, stack, TABLE_PYTHON_STACK, &native, sizeof native) ? native : stack;
}

void python_frames_add(struct place *place, struct table *table, uint32_t stack,
                       const struct frame_filter *filter, struct map *strings)
{
    struct merge merge = {.place = place, .table = table, .filter = filter, .strings = strings};
    struct module module;
    if (!python_frames_read(table, stack, &merge.stack, &merge.count) ||
        !table_module_at(table, stack, merge.stack.interpreter, &module))
        return;
    merge.interpreter = keep(&merge, memory_string(module.path));
    uint64_t is_complete = 0;
    table_read(table, merge.stack.native, TABLE_STACK, &is_complete, sizeof is_complete);
    merge_frames(&merge, !is_complete);
}
