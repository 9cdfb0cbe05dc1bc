/* Arguments and results as the log shows them. */
#ifndef VIEWS_LOG_VALUES_H
#define VIEWS_LOG_VALUES_H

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

/* Whether the parameter has nothing to decode: it is a number, a handle or a null pointer. */
static inline bool is_passed_whole(const struct call *call, const struct member *param,
                                   uint64_t *number)
{
    const unsigned kinds =
        1 << TYPE_INTEGER | 1 << TYPE_ENUM | 1 << TYPE_FLAGS | 1 << TYPE_HANDLE | 1 << TYPE_POINTER;
    const struct type *type = param->type;
    if (!(kinds >> type->kind & 1))
        return false;
    *number = value_load(type, call->entry.data + param->offset, type->size);
    return type->kind != TYPE_POINTER || !*number;
}

/* What log_object_of gives for such a parameter. */
static inline struct object *log_object_of_handle(const struct value_printer *printer,
                                                  const struct type *type, uint64_t number)
{
    return type->object && !printer->options->shows_addresses
               ? space_find(printer->action->space, number, type->object)
               : NULL;
}

#endif
