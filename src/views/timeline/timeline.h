/* A run as slices of time on tracks: calls on their threads, the device's work on its queues, and
 * the ranges that the program marked. It is what the timeline exports, the database and the report
 * have in common; each of those is a sink. Slices come as soon as they are whole, so not in order
 * of time. All text is safe for a terminal, and so is valid UTF-8. */
#ifndef VIEWS_TIMELINE_TIMELINE_H
#define VIEWS_TIMELINE_TIMELINE_H

#include "model/executions.h"
#include "model/labels.h"
#include "views/view.h"

enum track_kind { TRACK_PROCESS, TRACK_RANGES, TRACK_THREAD, TRACK_QUEUE, TRACK_MEMORY };

/* Its slices nest or follow one another; what would overlap goes to another lane. It lasts until
 * its process ends. */
struct track {
    uint32_t id; /* from 1 */
    enum track_kind kind;
    struct process *process;
    const struct track *parent; /* its process's track; NULL for that one */
    /* Differs from the process's own where an earlier one of the recording had the same. */
    int32_t pid;
    int32_t tid;             /* of a thread, or of ranges that nest in one; else 0 */
    uint32_t first_lane;     /* the id of the first of the lanes that share its name */
    enum memory_kind memory; /* what a TRACK_MEMORY counts */
    char *name;
};

enum slice_kind { SLICE_CALL, SLICE_EXECUTION, SLICE_RANGE, SLICE_MARK };

struct slice {
    enum slice_kind kind;
    const struct track *track;
    const char *name, *category; /* a call's name, and any category, last as long as the view */
    int64_t begin, end;
    uint32_t depth;     /* among the slices of its track */
    bool is_unfinished; /* it lasted until its process ended */
    /* Calls are numbered from 1 in order of entry. An execution has that of its submitter. */
    uint64_t call;
    uint64_t parent_call; /* 0 for an outermost call */
    /* One of these, by its kind: */
    const struct action *action;
    const struct execution *execution;
    const struct label *label;
};

struct timeline_view;

/* The first member of a sink's own struct. Any function but `slice` may be NULL. */
struct timeline_sink {
    struct timeline_view *timeline;                              /* set for it */
    void (*track)(struct timeline_sink *, const struct track *); /* before its first use */
    void (*slice)(struct timeline_sink *, const struct slice *);
    /* At a call's exit, when what it made and freed is known; also if it was left out. */
    void (*returned)(struct timeline_sink *, const struct action *, uint64_t call);
    void (*memory)(struct timeline_sink *, const struct track *, int64_t time, uint64_t bytes);
    void (*process_end)(struct timeline_sink *, const struct track *);
    /* These two come last. Findings come only if the options have a checker. */
    void (*finding)(struct timeline_sink *, const struct finding *);
    void (*finish)(struct timeline_sink *, const struct recording *, struct error *failure);
    void (*free)(struct timeline_sink *);
};

/* The view owns the sink. */
struct view *timeline_view_new(const struct view_options *options, struct timeline_sink *sink);

/* Where the program made the call, or the one that it is part of. NULL if that is not known. */
const struct place *timeline_place(struct timeline_view *timeline, const struct slice *slice);

/* `opencl queue#1`, since two APIs each number their own. */
void text_queue(struct text *text, struct object *queue);

/* Whether a device's work may name this call as its submitter. */
static inline bool slice_may_submit(const struct slice *slice)
{
    const uint64_t verbs = VERB_BIT(ENQUEUES) | VERB_BIT(APPENDS) | VERB_BIT(RUNS);
    return slice->action && (slice->action->call->function->meaning->verbs & verbs);
}

#endif
