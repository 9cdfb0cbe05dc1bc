/* Puts the Python frames of a stack among its native ones, in the place of the interpreter's own.
 */
#ifndef MODEL_PLACES_PYTHON_FRAMES_H
#define MODEL_PLACES_PYTHON_FRAMES_H

#include "model/places/places.h"

/* False if the entry is no Python stack. */
bool python_frames_read(struct table *table, uint32_t number, struct table_python_stack *stack,
                        size_t *depth);
/* The path that a stored frame's `file` stands for, which the caller frees. */
char *python_frames_file(struct table *table, uint32_t file);
/* The native stack that this entry is, or is joined to. */
uint32_t python_frames_native(struct table *table, uint32_t stack);
/* The place has the native frames already. Does nothing for a process without Python. The frames'
 * strings are kept in `strings`, whose values the caller frees. */
void python_frames_add(struct place *place, struct table *table, uint32_t stack,
                       const struct frame_filter *filter, struct map *strings);

/* A Python frame has the interpreter as its module, but no address in it. */
static inline bool frame_is_python(const struct frame *frame)
{
    return frame->module && frame->file && !frame->offset;
}

#endif
