#include "views/timeline/timeline.h"

#include "text/escape.h"
#include "views/memo.h"
#include "views/timeline/tracks.h"

#define LABEL_VERBS (VERB_BIT(OPENS) | VERB_BIT(CLOSES) | VERB_BIT(MENTIONS))

/* In a label's data, above its depth. */
#define LABEL_IS_LEFT_OUT (UINT64_C(1) << 32)

struct thread_track {
    const struct track *track;
    const struct process *process;
    uint32_t number;
    uint64_t calls[CALL_DEPTH_LIMIT + 1]; /* the numbers of those in flight, by depth */
};

struct process_tracks {
    struct tracks tracks;
    struct map threads;
    uint64_t memory[MEMORY_KINDS]; /* as the sink was last told */
};

struct timeline_view {
    struct view view;
    struct timeline_sink *sink;
    struct track_maker maker;
    struct map processes;
    struct process_tracks *last_process; /* that were looked up; either may be NULL */
    struct thread_track *last_thread;
    struct executions executions;
    struct labels labels;
    struct places *places;
    uint64_t last_call;
    int64_t now;
    struct text name;
    struct number_map names; /* of functions */
};

static struct process_tracks *state_of(struct timeline_view *timeline,
                                       const struct process *process)
{
    if (!timeline->last_process || timeline->last_process->tracks.process->process != process)
        timeline->last_process = map_get_number(&timeline->processes, (uintptr_t)process);
    return timeline->last_process;
}

static struct thread_track *thread_of(struct timeline_view *timeline, const struct thread *thread)
{
    struct thread_track *state = timeline->last_thread;
    if (state && state->process == thread->process && state->number == thread->number)
        return state;
    void **slot = map_slot_number(&state_of(timeline, thread->process)->threads, thread->number);
    if (!*slot) {
        *slot = state = NEW(struct thread_track);
        state->process = thread->process;
        state->number = thread->number;
    }
    return timeline->last_thread = *slot;
}

/* Of a killed program, the launcher saw the end. */
static int64_t last_moment(const struct timeline_view *timeline, const struct process *process)
{
    const struct launch_page *launch = &process->launch->page;
    if (launch->state != LAUNCH_ENDED || process_ending(process) != ENDING_SIGNAL)
        return timeline->now;
    int64_t end = process_time(process, launch->end.ticks);
    return end > timeline->now ? end : timeline->now;
}

static void tell(struct timeline_view *timeline, struct slice *slice)
{
    if (!slice->action) {
        timeline->name.size = 0;
        text_safe(&timeline->name, slice->name);
        text_char(&timeline->name, '\0');
        slice->name = timeline->name.data;
    }
    /* Only a damaged recording has such times. */
    slice->begin = slice->begin < 0 ? 0 : slice->begin;
    slice->end = slice->end < slice->begin ? slice->begin : slice->end;
    timeline->sink->slice(timeline->sink, slice);
}

static void *safe_name(void *context, const void *function)
{
    (void)context;
    struct text name = {0};
    text_safe(&name, ((const struct function *)function)->name);
    return text_take(&name);
}

static void open_thread(struct timeline_view *timeline, struct thread_track *thread,
                        const struct call *call)
{
    if (!thread->track && !call->is_left_out)
        thread->track =
            tracks_for_thread(&state_of(timeline, thread->process)->tracks, call->thread);
}

static void tell_call(struct timeline_view *timeline, struct thread_track *thread,
                      const struct action *action)
{
    const struct call *call = action->call;
    if (call->is_left_out)
        return;
    open_thread(timeline, thread, call);
    tell(timeline,
         &(struct slice){.kind = SLICE_CALL,
                         .track = thread->track,
                         .name = memo_get(&timeline->names, call->function, safe_name, NULL),
                         .category = call->function->schema->api,
                         .begin = call->begin,
                         .end = call->has_returned ? call->end
                                                   : last_moment(timeline, call->thread->process),
                         .depth = call->depth,
                         .is_unfinished = !call->has_returned,
                         .call = thread->calls[call->depth],
                         .parent_call = call->depth ? thread->calls[call->depth - 1] : 0,
                         .action = action});
}

static uint64_t number_of_call(void *context, const struct action *action)
{
    return thread_of(context, action->call->thread)->calls[action->call->depth];
}

static void tell_execution(void *context, const struct execution *execution)
{
    static const char *const categories[] = {[EXECUTION_KERNEL] = "kernel",
                                             [EXECUTION_COPY] = "copy",
                                             [EXECUTION_FILL] = "fill",
                                             [EXECUTION_OTHER] = "other"};
    struct tracks *tracks = &state_of(context, execution->process)->tracks;
    tell(context, &(struct slice){.kind = SLICE_EXECUTION,
                                  .track = tracks_for_execution(tracks, execution),
                                  .name = execution->name,
                                  .category = categories[execution->kind],
                                  .begin = execution->begin,
                                  .end = execution->end,
                                  .call = execution->submitter.tag,
                                  .execution = execution});
}

/* How many ranges of its domain are open round it, from `outer` outwards. */
static uint32_t label_depth(const struct label *label, const struct label *outer)
{
    uint32_t depth = 0;
    for (; outer && label->is_nested; outer = outer->outer)
        depth += outer->is_nested && strcmp(outer->domain, label->domain) == 0;
    return depth;
}

static void tell_label(struct timeline_view *timeline, const struct label *label,
                       struct slice slice)
{
    if ((uintptr_t)label->data & LABEL_IS_LEFT_OUT)
        return;
    slice.track = tracks_for_label(&state_of(timeline, label->process)->tracks, label, slice.end);
    slice.name = label->name;
    slice.category = slice.kind == SLICE_MARK ? "mark" : "range";
    slice.begin = label->begin;
    slice.depth = (uint32_t)(uintptr_t)label->data;
    slice.label = label;
    tell(timeline, &slice);
}

static void follow_labels(struct timeline_view *timeline, const struct action *action)
{
    struct label_event event = labels_feed(&timeline->labels, action);
    if (!event.label)
        return;
    if (event.kind == LABEL_OPENED || event.kind == LABEL_MENTIONED) {
        const struct label *outer = event.kind == LABEL_OPENED
                                        ? event.label->outer
                                        : labels_innermost(&timeline->labels, action->call->thread);
        event.label->data = (void *)(label_depth(event.label, outer) | LABEL_IS_LEFT_OUT);
    }
    /* A range is shown if either of its ends is chosen. */
    if (!action->call->is_left_out)
        event.label->data = (void *)((uintptr_t)event.label->data & ~LABEL_IS_LEFT_OUT);
    if (event.kind == LABEL_CLOSED || event.kind == LABEL_MENTIONED)
        tell_label(timeline, event.label,
                   (struct slice){.kind = event.kind == LABEL_CLOSED ? SLICE_RANGE : SLICE_MARK,
                                  .end = action->call->begin});
}

static void before(struct observer *observer, const struct action *action)
{
    struct timeline_view *timeline = (struct timeline_view *)observer;
    const struct call *call = action->call;
    timeline->now = call->begin;
    if (!call->function->is_note) {
        struct thread_track *thread = thread_of(timeline, call->thread);
        open_thread(timeline, thread, call);
        thread->calls[call->depth] = ++timeline->last_call;
        if (action->was_complete)
            tell_call(timeline, thread, action);
    }
    if (call->function->meaning->verbs & LABEL_VERBS)
        follow_labels(timeline, action);
    executions_before(&timeline->executions, action);
}

static void follow_memory(struct timeline_view *timeline, const struct process_model *process)
{
    struct process_tracks *state = state_of(timeline, process->process);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        if (state->memory[kind] != process->memory[kind].now)
            timeline->sink->memory(timeline->sink, tracks_for_memory(&state->tracks, kind),
                                   timeline->now < 0 ? 0 : timeline->now,
                                   state->memory[kind] = process->memory[kind].now);
}

static void after(struct observer *observer, const struct action *action)
{
    struct timeline_view *timeline = (struct timeline_view *)observer;
    struct timeline_sink *sink = timeline->sink;
    const struct call *call = action->call;
    if (!call->function->is_note) {
        timeline->now = call->has_returned ? call->end : timeline->now;
        if (!action->was_complete)
            tell_call(timeline, thread_of(timeline, call->thread), action);
        if (sink->returned)
            sink->returned(sink, action, number_of_call(timeline, action));
    }
    executions_after(&timeline->executions, action);
    const struct selection *selection = timeline->view.options.selection;
    if (sink->memory && (!selection || selection_has_time(selection, timeline->now)))
        follow_memory(timeline, action->space->process);
}

static void begin_process(struct observer *observer, struct process_model *process)
{
    struct timeline_view *timeline = (struct timeline_view *)observer;
    struct process_tracks *state = NEW(struct process_tracks);
    *map_slot_number(&timeline->processes, (uintptr_t)process->process) = state;
    tracks_open(&state->tracks, &timeline->maker, process->process);
}

static void end_process(struct observer *observer, struct process_model *process)
{
    struct timeline_view *timeline = (struct timeline_view *)observer;
    struct process_tracks *state = state_of(timeline, process->process);
    struct slice left_open = {
        .kind = SLICE_RANGE, .end = last_moment(timeline, process->process), .is_unfinished = true};
    for (struct label *label; (label = labels_close_next(&timeline->labels, process->process));)
        tell_label(timeline, label, left_open);
    executions_process_end(&timeline->executions, process);
    if (timeline->sink->process_end)
        timeline->sink->process_end(timeline->sink, state->tracks.process);
    uint64_t key = (uintptr_t)process->process;
    map_remove(&timeline->processes, &key, sizeof key);
    map_clear(&state->threads, free);
    timeline->last_process = NULL;
    timeline->last_thread = NULL;
    tracks_free(&state->tracks);
    free(state);
}

const struct place *timeline_place(struct timeline_view *timeline, const struct slice *slice)
{
    struct origin origin = {0};
    if (slice->execution)
        origin = slice->execution->submitter.origin;
    for (const struct call *call = slice->action ? slice->action->call : NULL;
         call && !origin.stack && !origin.site; call = call->is_beneath ? call->parent : NULL)
        origin = origin_of(call);
    if (!origin.stack && !origin.site)
        return NULL;
    const struct place *place =
        places_find(timeline->places, slice->track->process, origin.stack, origin.site);
    return place->location ? place : NULL;
}

static void finish(struct view *view, const struct recording *recording)
{
    struct timeline_sink *sink = ((struct timeline_view *)view)->sink;
    if (view->options.checker && sink->finding) {
        const struct verdict *verdict = checker_verdict(view->options.checker);
        ARRAY_EACH(finding, verdict->findings)
            sink->finding(sink, *finding);
    }
    if (sink->finish)
        sink->finish(sink, recording, &view->failure);
}

static void timeline_free(struct view *view)
{
    struct timeline_view *timeline = (struct timeline_view *)view;
    if (timeline->sink->free)
        timeline->sink->free(timeline->sink);
    labels_free(&timeline->labels);
    places_free(timeline->places);
    map_clear(&timeline->maker.pids, NULL);
    text_free(&timeline->name);
    number_map_clear(&timeline->names, free);
    free(timeline);
}

struct view *timeline_view_new(const struct view_options *options, struct timeline_sink *sink)
{
    struct timeline_view *timeline = sink->timeline = NEW(struct timeline_view);
    *timeline = (struct timeline_view){
        .view = {.observer = {.depth = MODEL_OBJECTS,
                              .process_begin = begin_process,
                              .before = before,
                              .after = after,
                              .process_end = end_process},
                 .options = *options,
                 .finish = finish,
                 .free = timeline_free},
        .sink = sink,
        .maker = {.sink = sink},
        .executions = {.context = timeline, .executed = tell_execution, .tag = number_of_call},
        .places = places_new(options->frames),
    };
    return &timeline->view;
}
