/* Names the part of a row that a call's work belongs to, for `summary --by`, and the device of a
 * queue. */
#ifndef VIEWS_SUMMARY_PARTS_H
#define VIEWS_SUMMARY_PARTS_H

#include "model/executions.h"
#include "model/labels.h"
#include "text/text.h"
#include "views/summary/recent.h"

enum split {
    SPLIT_NONE,
    SPLIT_SHAPE,
    SPLIT_SIZE,
    SPLIT_DEVICE,
    SPLIT_QUEUE,
    SPLIT_RANGE,
    SPLIT_CONTEXT,
    SPLITS
};

extern const char *const split_names[SPLITS];

struct part {
    char *name;
    /* A range's. Its figures include those of the ranges inside it. */
    struct part *outer;
    uint64_t count, host_time, launches, timed, device_time;
};

struct device {
    char *name;
    uint64_t busy, idle; /* between its first work and its last, in each process that has ended */
    bool has_worked;
};

/* Owns all that it returns. All zero but `split` is a new one. */
struct parts {
    enum split split;
    struct map by_name, devices_by_name, devices_by_queue;
    struct recent_slots recent_queues;
    struct labels labels;
    struct text name;
    ARRAY(struct part *) ranges;    /* once settled, each after the one that holds it */
    ARRAY(struct device *) devices; /* those that have worked */
};

/* For every action, once the model has taken it in. */
void parts_learn(struct parts *parts, const struct action *action);
void parts_end_process(struct parts *parts, const struct process *process, int64_t time);
void parts_settle(struct parts *parts);
void parts_free(struct parts *parts);

struct part *parts_named(struct parts *parts, const char *name);
struct device *parts_device_named(struct parts *parts, const char *name);
/* NULL where the split does not apply. */
struct part *parts_of_action(struct parts *parts, const struct action *action);
/* The same for a copy or a fill, whose action's part is given. */
struct part *parts_of_bytes(struct parts *parts, struct part *of_action, uint64_t bytes);
/* `queue` may be NULL. */
struct device *parts_device_of(struct parts *parts, const struct object *queue);
/* Returns the device. */
struct device *parts_note_work(struct parts *parts, struct device *device);

/* "queue#1", with its process if there are several. */
void text_numbered(struct text *out, const struct object *object);
/* "1024x768 / 16x16". */
void text_shape(struct text *out, const struct launch_shape *shape);

#endif
