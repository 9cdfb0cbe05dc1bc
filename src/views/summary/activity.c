#include "views/summary/activity.h"

static struct device_activity *find(activity_list *all, struct device *device, struct interval work)
{
    ARRAY_EACH(activity, *all)
        if (activity->device == device)
            return activity;
    ARRAY_PUSH(*all, (struct device_activity){.device = device, .span = work});
    return &ARRAY_LAST(*all);
}

void activity_add(activity_list *all, struct device *device, struct interval work)
{
    struct device_activity *activity = find(all, device, work);
    struct interval *span = &activity->span;
    span->begin = work.begin < span->begin ? work.begin : span->begin;
    span->end = work.end > span->end ? work.end : span->end;
    coverage_add(&activity->work, work);
}

void activity_settle(activity_list *all, int64_t time)
{
    ARRAY_EACH(activity, *all)
        coverage_settle(&activity->work, time);
}

void activity_close(activity_list *all)
{
    ARRAY_EACH(activity, *all) {
        uint64_t busy = coverage_length(&activity->work, INT64_MAX);
        activity->device->busy += busy;
        activity->device->idle += (uint64_t)activity->span.end - activity->span.begin - busy;
        coverage_free(&activity->work);
    }
    ARRAY_FREE(*all);
}
