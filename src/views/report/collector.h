/* Gathers the timeline for the page, folded by the plan: its tracks, slices and memory. */
#ifndef VIEWS_REPORT_COLLECTOR_H
#define VIEWS_REPORT_COLLECTOR_H

#include "views/report/catalogue.h"
#include "views/report/census.h"

/* Borrows its arguments. Its `finish` writes members of an object of JSON, each with a comma before
 * it. The catalogue must be finished before the view is freed. */
struct view *collector_view_new(const struct view_options *options, const struct fold_plan *plan,
                                struct catalogue *catalogue);

#endif
