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

/* NULL if it is not known. */
static const char *name_of(const struct object *kernel)
{
    return kernel->kernel.name ? kernel->kernel.name : object_innermost(kernel)->kernel.name;
}

bool kernel_is_named(const struct object *kernel)
{
    return name_of(kernel);
}

const char *kernel_name(struct object *kernel)
{
    struct kernel_state *state = &kernel->kernel;
    const char *name = name_of(kernel);
    if (name && !state->shown_name)
        state->shown_name = demangle(name);
    return name ? state->shown_name : KERNEL_UNNAMED;
}

/* Safe for a terminal, and in quotes. */
static char *quoted_short_name(const char *name)
{
    char *shortened = short_name(name);
    struct text text = {0};
    text_char(&text, '"');
    text_safe_cut(&text, shortened, KERNEL_NAME_LIMIT);
    text_char(&text, '"');
    free(shortened);
    return text_take(&text);
}

void text_kernel(struct text *text, struct object *kernel)
{
    struct kernel_state *state = &kernel->kernel;
    if (!state->short_name && name_of(kernel))
        state->short_name = quoted_short_name(kernel_name(kernel));
    text_add(text, state->short_name ? state->short_name : "\"" KERNEL_UNNAMED "\"");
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

static void text_function(struct text *text, const char *name)
{
    char *shortened = strlen(name) > FUNCTION_NAME_LIMIT ? short_name(name) : NULL;
    text_safe(text, shortened ? shortened : name);
    free(shortened);
    /* Python's <module> and <lambda> are no functions' names. */
    text_add(text, name[0] == '<' ? "" : "()");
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
        text_function(text, frame->function);
    }
}
