#include "model/names.h"

#include <limits.h>
#include <unistd.h>

#include "symbols/demangle.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "text/short_names.h"

enum { KERNEL_NAME_LIMIT = 64, FUNCTION_NAME_LIMIT = 100 };

const char *const direction_names[] = {"host-to-device", "device-to-host", "device-to-device",
                                       "host-to-host"};
const char *const memory_kind_names[] = {"device", "shared", "host"};

const char *kernel_name(struct object *kernel)
{
    struct kernel_state *state = &kernel->kernel;
    const char *name = state->name ? state->name : object_innermost(kernel)->kernel.name;
    if (name && !state->shown_name)
        state->shown_name = demangle(name);
    return name ? state->shown_name : "(unnamed)";
}

void text_kernel(struct text *text, struct object *kernel)
{
    const char *name = kernel_name(kernel);
    if (kernel->kernel.shown_name && !kernel->kernel.short_name)
        kernel->kernel.short_name = short_name(name);
    text_char(text, '"');
    text_safe_cut(text, kernel->kernel.short_name ? kernel->kernel.short_name : name,
                  KERNEL_NAME_LIMIT);
    text_char(text, '"');
}

void text_object(struct text *text, struct object *object)
{
    text_add(text, object->noun);
    text_char(text, '#');
    text_unsigned(text, object->number);
    if (object_is(object, ROLE_KERNEL) && object->kernel.name) {
        text_char(text, ' ');
        text_kernel(text, object);
    }
}

void text_object_with_kind(struct text *text, struct object *object)
{
    if (object_is(object, ROLE_MEMORY) && object->memory.is_allocation)
        text_format(text, "%s ", memory_kind_names[object->memory.kind]);
    text_object(text, object);
}

const char *path_from_working_folder(const char *path)
{
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1
                                                                               : path;
}

void text_frame(struct text *text, const struct frame *frame)
{
    if (frame->file) {
        text_safe(text, path_from_working_folder(frame->file));
    } else {
        text_safe(text, frame->module ? frame->module : "(unknown)");
        if (!frame->line)
            text_format(text, "+%#lx", frame->offset);
    }
    if (frame->line)
        text_format(text, "%s%u", frame->file ? ":" : ", line ", frame->line);
    if (frame->function) {
        text_add(text, " in ");
        text_safe_cut(text, frame->function, FUNCTION_NAME_LIMIT);
        /* Python's <module> and <lambda> are no functions' names. */
        text_add(text, frame->function[0] == '<' ? "" : "()");
    }
}
