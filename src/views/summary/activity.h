/* When each device worked for one process. One name may be a different device in each process, so
 * only the sums of processes are added up. All zero is a new one. */
#ifndef VIEWS_SUMMARY_ACTIVITY_H
#define VIEWS_SUMMARY_ACTIVITY_H

#include "views/summary/coverage.h"
#include "views/summary/parts.h"

struct device_activity {
    struct device *device;
    struct coverage work;
    struct interval span; /* from its first work to its last */
};

typedef ARRAY(struct device_activity) activity_list;

void activity_add(activity_list *all, struct device *device, struct interval work);
/* No work that is still to be added begins before this time. */
void activity_settle(activity_list *all, int64_t time);
/* Adds to the devices' times, and frees the list. */
void activity_close(activity_list *all);

#endif
