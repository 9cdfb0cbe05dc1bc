/* Walks the calling thread's Python frames, innermost first. The thread is in a native call, so its
 * frames stand still and keep their code alive, with or without the GIL. Nothing is written, and no
 * pointer is trusted. */
#ifndef RECORDER_PYTHON_WALK_H
#define RECORDER_PYTHON_WALK_H

#include "recorder/python/interpreter.h"
#include "recorder/python/lines.h"

/* The characters of a str, which are readable. */
struct python_string {
    const void *data;
    size_t length, width;
};

struct python_frame {
    uintptr_t code;
    uint32_t version;    /* the interpreter gives each code object its own; 0 before 3.12 */
    uint32_t evaluation; /* as in table_python_frame */
    uint64_t offset;     /* of the running instruction */
};

struct python_code {
    struct python_string file, name;
    struct line_table lines; /* only its first LINE_TABLE_HEAD bytes are known to be readable */
};

enum { LINE_TABLE_HEAD = 64 };

struct python_walk {
    const struct python_layout *layout;
    uintptr_t next;
    uint32_t steps, evaluation;
};

struct python_walk walk_begin(const struct interpreter *python);
/* False at the end; both are false where the memory is not what the layout says. */
bool walk_next(struct python_walk *walk, struct python_frame *frame);
bool walk_read_code(const struct python_walk *walk, const struct python_frame *frame,
                    struct python_code *code);
/* 0 if the instruction has none. */
uint32_t walk_line(const struct python_walk *walk, const struct python_code *code, uint64_t offset);

#endif
