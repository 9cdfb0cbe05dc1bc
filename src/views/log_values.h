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

#endif
