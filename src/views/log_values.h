/* Arguments and results as the log shows them. */
#ifndef VIEWS_LOG_VALUES_H
#define VIEWS_LOG_VALUES_H

#include "views/view.h"

struct value_printer {
    const struct view_options *options;
    const struct action *action;
    size_t items;
};

/* The known object or allocation that the value names, or NULL. */
struct object *log_object_of(const struct value_printer *printer, const struct value *value);
void log_value(struct value_printer *printer, const struct value *value);

#endif
