/* How objects, kernels and source lines are named to the user. The text is safe for a terminal. */
#ifndef MODEL_NAMES_H
#define MODEL_NAMES_H

#include "model/object.h"
#include "symbols/frame.h"
#include "text/text.h"

#define KERNEL_UNNAMED "(unnamed)"

bool kernel_is_named(const struct object *kernel);
/* Demangled; made on first use. Never NULL. */
const char *kernel_name(struct object *kernel);
/* Its short name, in quotes. */
void text_kernel(struct text *text, struct object *kernel);
/* `buffer#3`, or `kernel#1 "saxpy"`. */
void text_object(struct text *text, struct object *object);
/* `device memory#3`, `shared memory#1`, or as text_object. */
void text_object_with_kind(struct text *text, struct object *object);
/* Short, and still a path that an editor opens from here. */
const char *path_from_working_folder(const char *path);
/* `stencil.cpp:48 in step()`, or what is known of that. */
void text_frame(struct text *text, const struct frame *frame);

extern const char *const direction_names[DIRECTIONS];
extern const char *const memory_kind_names[MEMORY_KINDS];

#endif
