#include "views/summary/longest.h"

struct long_run *longest_make_room(struct longest *longest, uint64_t time)
{
    struct long_run *runs = longest->runs;
    if (longest->count == LONGEST_COUNT && time <= runs[LONGEST_COUNT - 1].time)
        return NULL;
    if (longest->count == LONGEST_COUNT)
        free(runs[--longest->count].queue);
    size_t at = longest->count++;
    for (; at && runs[at - 1].time < time; at--)
        runs[at] = runs[at - 1];
    return &runs[at];
}

void longest_offer(struct longest *longest, struct parts *parts, const struct work_name *name,
                   const struct execution *execution)
{
    uint64_t time = execution->end - execution->begin;
    struct long_run *run = longest_make_room(longest, time);
    if (!run)
        return;
    struct text queue = {0};
    if (execution->queue)
        text_numbered(&queue, execution->queue);
    *run = (struct long_run){.name = name,
                             .submitted = (const struct submitted *)execution->submitter.tag,
                             .device = parts_device_of(parts, execution->queue)->name,
                             .queue = execution->queue ? text_take(&queue) : NULL,
                             .pid = execution->process->control.pid,
                             .tid = execution->submitter.tid,
                             .sequence = execution->submitter.sequence,
                             .begin = execution->begin,
                             .time = time,
                             .bytes = execution->bytes};
}

void longest_free(struct longest *longest)
{
    while (longest->count)
        free(longest->runs[--longest->count].queue);
}
