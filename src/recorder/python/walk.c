#include "recorder/python/walk.h"

#include <string.h>

#include "format/layout.h"
#include "recorder/readable.h"

enum { STRING_LIMIT = 1024, INSTRUCTION_SIZE = 2 };

/* From 3.12, a frame with this owner or a later one only marks where the evaluator was entered. */
enum { OWNED_BY_EVALUATOR = 3 };

/* One stack's objects lie on a hundred pages all over the heap. In one `readable_pages` they would
 * evict each other, at a system call each time. So each megabyte has one of many, which all threads
 * share: a slot is one word, and whatever it holds was true. */
static struct readable_pages *pages_of(uintptr_t address)
{
    enum { BANK_BITS = 6 };
    static struct readable_pages banks[1 << BANK_BITS];
    uint64_t megabyte = address / ((uintptr_t)READABLE_PAGE * READABLE_SLOTS);
    return &banks[megabyte * 0x9e3779b97f4a7c15 >> (64 - BANK_BITS)];
}

static inline bool can_read(uintptr_t address, size_t size)
{
    return !size || readable(pages_of(address), address, size);
}

static inline uint64_t load(uintptr_t address, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, (const void *)address, size);
    return value;
}

static inline uintptr_t pointer_at(uintptr_t address)
{
    return load(address, sizeof address);
}

/* 0 if it cannot be read. */
static uintptr_t follow(uintptr_t object, size_t offset)
{
    return object && can_read(object + offset, sizeof object) ? pointer_at(object + offset) : 0;
}

/* The characters of an instance of a subclass of str lie elsewhere; it counts as empty. */
static inline bool read_string(const struct python_layout *layout, uintptr_t object,
                               struct python_string *string)
{
    enum { KIND = 7, COMPACT = 8, ASCII = 16, STATE_OFFSET = 16 };
    if (!can_read(object, layout->string.ascii_data))
        return false;
    uint32_t state =
        load(object + layout->object_size + STATE_OFFSET, sizeof state) >> layout->string.kind_bit;
    size_t length = state & COMPACT ? pointer_at(object + layout->object_size) : 0;
    uintptr_t data =
        object + (state & ASCII ? layout->string.ascii_data : layout->string.other_data);
    *string = (struct python_string){(const void *)data,
                                     length < STRING_LIMIT ? length : STRING_LIMIT, state & KIND};
    return (string->width == 1 || string->width == 2 || string->width == 4) &&
           can_read(data, string->length * string->width);
}

static inline bool read_lines(const struct python_layout *layout, uintptr_t code,
                              struct line_table *lines)
{
    enum { DATA_OFFSET = 16 };
    uintptr_t size = pointer_at(code + layout->code.line_table) + layout->object_size;
    if (!can_read(size, sizeof size))
        return false;
    *lines = (struct line_table){(const uint8_t *)(size + DATA_OFFSET), pointer_at(size),
                                 load(code + layout->code.first_line, sizeof(uint32_t))};
    return can_read(size + DATA_OFFSET,
                    lines->size < LINE_TABLE_HEAD ? lines->size : LINE_TABLE_HEAD);
}

/* Negative if the frame has not begun, as with the helper frames that no traceback shows. */
static inline int64_t running_offset(const struct python_layout *layout, uintptr_t frame,
                                     uintptr_t code)
{
    if (layout->minor < 11)
        return (int64_t)(int32_t)load(frame + layout->frame.instruction, sizeof(int32_t)) *
               (layout->minor == 10 ? INSTRUCTION_SIZE : 1);
    uintptr_t bytecode = code + layout->code.bytecode;
    size_t copy = layout->frame.copy ? load(frame + layout->frame.copy, sizeof(uint32_t)) : 0;
    /* The array's first word is its size. */
    if (copy)
        bytecode = follow(pointer_at(code + layout->code.copies), (copy + 1) * sizeof bytecode);
    int64_t offset = (int64_t)(pointer_at(frame + layout->frame.instruction) - bytecode);
    int64_t first = (int32_t)load(code + layout->code.first_traceable, sizeof(int32_t));
    return offset < first * INSTRUCTION_SIZE ? -1 : offset;
}

/* Up to the last field that is read. */
static inline size_t frame_size(const struct python_layout *layout)
{
    return layout->minor < 11 ? layout->frame.instruction + sizeof(int32_t)
                              : layout->frame.entry + sizeof(uint8_t);
}

static inline size_t code_size(const struct python_layout *layout)
{
    return layout->minor < 11 ? layout->code.line_table + sizeof(uintptr_t) : layout->code.bytecode;
}

struct python_walk walk_begin(const struct interpreter *python)
{
    const struct python_layout *layout = python->layout;
    struct python_walk walk = {.layout = layout};
    if (!layout || !python->is_finalizing || python->is_finalizing())
        return walk;
    uintptr_t frame = follow((uintptr_t)python->this_thread(), layout->thread.frame);
    if (layout->minor == 11 || layout->minor == 12)
        frame = follow(frame, layout->thread.frame_in_cframe);
    /* Finalising frees the states of threads that still run, and may have begun meanwhile. */
    walk.next = python->is_finalizing() ? 0 : frame;
    return walk;
}

bool walk_next(struct python_walk *walk, struct python_frame *frame)
{
    const struct python_layout *layout = walk->layout;
    for (uintptr_t at; (at = walk->next) && walk->steps++ < 4 * PYTHON_DEPTH_LIMIT;) {
        if (!can_read(at, frame_size(layout)))
            return false;
        walk->next = pointer_at(at + layout->frame.previous);
        uint32_t evaluation = walk->evaluation;
        uint8_t entry = load(at + layout->frame.entry, sizeof entry);
        bool is_marker = layout->minor >= 12 && entry >= OWNED_BY_EVALUATOR;
        walk->evaluation += is_marker || layout->minor < 11 || (layout->minor == 11 && entry);
        if (is_marker)
            continue;
        /* From 3.14 the low bits say how the reference is counted. */
        uintptr_t code = pointer_at(at + layout->frame.code) & ~(uintptr_t)3;
        if (!can_read(code, code_size(layout)))
            return false;
        int64_t offset = running_offset(layout, at, code);
        if (offset < 0)
            continue;
        uint32_t version =
            layout->code.version ? load(code + layout->code.version, sizeof version) : 0;
        *frame = (struct python_frame){code, version, evaluation, offset};
        return true;
    }
    return false;
}

bool walk_read_code(const struct python_walk *walk, const struct python_frame *frame,
                    struct python_code *code)
{
    const struct python_layout *layout = walk->layout;
    return read_string(layout, pointer_at(frame->code + layout->code.file), &code->file) &&
           read_string(layout, pointer_at(frame->code + layout->code.name), &code->name) &&
           read_lines(layout, frame->code, &code->lines);
}

uint32_t walk_line(const struct python_walk *walk, const struct python_code *code, uint64_t offset)
{
    const struct line_table *lines = &code->lines;
    return lines->size <= TABLE_SIZE_LIMIT && can_read((uintptr_t)lines->bytes, lines->size)
               ? lines_find(lines, walk->layout->minor, offset)
               : 0;
}
