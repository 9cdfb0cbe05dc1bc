/* The verdict on a budget: what bounds the run. */
#ifndef VIEWS_SUMMARY_BOTTLENECK_H
#define VIEWS_SUMMARY_BOTTLENECK_H

#include "text/text.h"
#include "views/summary/budget.h"

enum { BOTTLENECK_LINES = 3 };

/* For scripts. */
extern const char *const time_use_keys[USES];

uint64_t budget_steady_time(const struct budget *budget);
/* USE_START_UP where no command was run. */
enum time_use bottleneck_of_steady_state(const struct budget *budget);
/* The same, unless builds at start-up or the host's time around the commands dwarf that. */
enum time_use bottleneck_of(const struct budget *budget);
/* One line of the verdict in words, without its end. All but the first may be empty. */
void text_bottleneck(struct text *out, const struct budget *budget, unsigned line);

#endif
