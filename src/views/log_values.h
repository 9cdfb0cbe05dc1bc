/* Arguments and results as the log shows them. */
#ifndef VIEWS_LOG_VALUES_H
#define VIEWS_LOG_VALUES_H

#include "model/names.h"
#include "text/phrase.h"
#include "views/scalar.h"
#include "views/view.h"

struct value_printer {
    const struct view_options *options;
    const struct action *action;
    size_t items;
};

/* The part of log_object_of that is not inline. */
struct object *log_find_object(const struct value_printer *printer, const struct value *value);

/* The known object or allocation that the value names, or NULL. */
static inline struct object *log_object_of(const struct value_printer *printer,
                                           const struct value *value)
{
    bool may_name = value->kind == VALUE_SCALAR
                        ? value->number && (value->type->object || value_is_address(value))
                        : value->kind == VALUE_BYTES;
    return may_name ? log_find_object(printer, value) : NULL;
}

/* `object` is what log_object_of gave for it. */
void log_value_as(struct value_printer *printer, const struct value *value, struct object *object);

static inline void log_value(struct value_printer *printer, const struct value *value)
{
    log_value_as(printer, value, log_object_of(printer, value));
}

static inline bool log_handle(const struct value_printer *printer, const struct type *type,
                              uint64_t handle)
{
    struct text *out = printer->options->out;
    struct object *object = type->object && !printer->options->shows_addresses
                                ? space_find(printer->action->space, handle, type->object)
                                : NULL;
    if (!object)
        return false;
    text_colour(out, CYAN);
    text_object(out, object);
    text_colour(out, PLAIN);
    return true;
}

/* Most arguments are integers, null pointers or known objects, and this writes those without
 * decoding them. False for any other. `label`, unless it is NULL, goes before the first two. */
__attribute__((always_inline)) static inline bool log_plain(const struct value_printer *printer,
                                                            const struct member *param,
                                                            const struct phrase *label)
{
    const struct type *type = param->type;
    if (type->kind != TYPE_INTEGER && type->kind != TYPE_POINTER && type->kind != TYPE_HANDLE)
        return false;
    uint64_t number =
        value_load(type, printer->action->call->entry.data + param->offset, type->size);
    if (type->kind == TYPE_HANDLE)
        return log_handle(printer, type, number);
    if (type->kind == TYPE_POINTER && number)
        return false;
    struct text *out = printer->options->out;
    if (label)
        text_phrase(out, label);
    if (type->kind == TYPE_POINTER)
        text_add(out, "NULL");
    else
        text_integer(out, type, number);
    return true;
}

#endif
