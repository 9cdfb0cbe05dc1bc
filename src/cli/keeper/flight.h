/* The flight recorder: deletes a launch's oldest segments, so that it keeps to a size. */
#ifndef CLI_KEEPER_FLIGHT_H
#define CLI_KEEPER_FLIGHT_H

#include "cli/keeper/ward.h"

/* Stops short of `limit` rather than leave no whole segment of the newest calls. */
void flight_trim(ward_list *wards, uint64_t limit);
/* Whether nothing but its control page and table is left of a process. */
bool flight_has_dropped_all(const struct ward *ward);

#endif
