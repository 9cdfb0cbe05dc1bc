/* The observer that turns a replay into events. */
#include "library/guard.h"
#include "library/trace.h"
#include "views/completeness.h"

static void tell(struct xputrace_trace *trace, struct xputrace_event event)
{
    if (trace->is_stopped)
        return;
    event.trace = trace;
    if (!event.execution && event.time > trace->now)
        trace->now = event.time;
    trace->is_stopped = !trace->callback(&event, trace->data);
    ARRAY_EACH(block, trace->scratch)
        free(*block);
    trace->scratch.count = 0;
    if (trace->is_broken)
        memory_exhausted();
}

static struct xputrace_event call_event(xputrace_event_kind kind, const struct action *action,
                                        const struct call *call)
{
    return (struct xputrace_event){.kind = kind,
                                   .time = call->begin,
                                   .process = call->thread->process,
                                   .tid = call->thread->tid,
                                   .sequence = call->sequence,
                                   .origin = origin_of(call),
                                   .name = call->function->name,
                                   .action = action,
                                   .call = call};
}

static void before(struct observer *observer, const struct action *action)
{
    struct xputrace_trace *trace = (struct xputrace_trace *)observer;
    if (trace->is_stopped)
        return;
    kernels_before(&trace->kernels, action);
    if (action->call->function->is_note) {
        tell(trace, call_event(XPUTRACE_EVENT_NOTE, action, action->call));
    } else {
        /* The reader may have looked ahead. Without that, live and later walks show the same. */
        struct call begun = *action->call;
        begun.has_returned = begun.failed = false;
        begun.exit = (struct span){0};
        tell(trace, call_event(XPUTRACE_EVENT_CALL_BEGIN, action, &begun));
    }
    executions_before(&trace->executions, action);
}

static void after(struct observer *observer, const struct action *action)
{
    struct xputrace_trace *trace = (struct xputrace_trace *)observer;
    const struct call *call = action->call;
    if (trace->is_stopped || call->function->is_note)
        return;
    kernels_after(&trace->kernels, action);
    executions_after(&trace->executions, action);
    struct xputrace_event event = call_event(XPUTRACE_EVENT_CALL_END, action, call);
    event.time = call->has_returned ? call->end : trace->now;
    event.duration = call->has_returned ? call->end - call->begin : 0;
    tell(trace, event);
}

static void executed(void *trace, const struct execution *execution)
{
    xputrace_event_kind kind = execution->kind == EXECUTION_KERNEL ? XPUTRACE_EVENT_DEVICE_KERNEL
                               : execution->kind == EXECUTION_OTHER
                                   ? XPUTRACE_EVENT_DEVICE_OTHER
                                   : XPUTRACE_EVENT_DEVICE_TRANSFER;
    tell(trace, (struct xputrace_event){.kind = kind,
                                        .time = execution->begin,
                                        .duration = execution->end - execution->begin,
                                        .process = execution->process,
                                        .tid = execution->submitter.tid,
                                        .sequence = execution->submitter.sequence,
                                        .origin = execution->submitter.origin,
                                        .name = execution->name,
                                        .execution = execution});
}

static void process_begin(struct observer *observer, struct process_model *model)
{
    tell((struct xputrace_trace *)observer,
         (struct xputrace_event){.kind = XPUTRACE_EVENT_PROCESS_BEGIN,
                                 .time = model->process->start_time,
                                 .process = model->process});
}

static void process_end(struct observer *observer, struct process_model *model)
{
    struct xputrace_trace *trace = (struct xputrace_trace *)observer;
    tell(trace, (struct xputrace_event){.kind = XPUTRACE_EVENT_PROCESS_END,
                                        .time = trace->now,
                                        .process = model->process});
    executions_process_end(&trace->executions, model);
    kernels_process_end(&trace->kernels, model);
}

static void end_run(struct xputrace_trace *trace)
{
    struct text warnings = {0};
    text_faults(&warnings, trace->recording);
    trace->warnings = warnings.size ? text_take(&warnings) : NULL;
    trace->is_complete = recording_is_complete(trace->recording);
    tell(trace, (struct xputrace_event){.kind = XPUTRACE_EVENT_RUN_END, .time = trace->now});
}

/* A walk that was stopped plays on unseen, up to now: the model is freed by each process's end. */
static void walk(void *context)
{
    struct xputrace_trace *trace = context;
    if (recording_is_live(trace->recording))
        recording_refresh(trace->recording);
    struct observer *observer = &trace->observer;
    struct reader *reader = reader_new(trace->recording, trace->follows);
    struct replay *replay = replay_new(reader, &observer, 1, NULL);
    while (replay_run(replay)) {
        tell(trace, (struct xputrace_event){.kind = XPUTRACE_EVENT_IDLE, .time = trace->now});
        /* A daemon that the program started may run on; it is read up to now. */
        if (trace->is_stopped ||
            (trace->recorder.folder.path && recorder_has_ended(&trace->recorder)))
            reader_stop_following(reader);
        else
            reader_wait(reader);
    }
    replay_free(replay);
    reader_free(reader);
    if (!trace->is_stopped)
        end_run(trace);
}

bool xputrace_walk(xputrace_trace *trace, xputrace_callback *callback, void *data)
{
    if (!trace || !callback)
        return error_set(guard_error(), "a walk needs a trace and a callback");
    if (trace->was_walked)
        return error_set(guard_error(), "a trace can be walked only once; open it again");
    trace->was_walked = true;
    trace->callback = callback;
    trace->data = data;
    trace->observer = (struct observer){.depth = MODEL_OBJECTS,
                                        .process_begin = process_begin,
                                        .before = before,
                                        .after = after,
                                        .process_end = process_end};
    trace->executions = (struct executions){.context = trace, .executed = executed};
    trace->is_broken = !guard_run(walk, trace);
    return !trace->is_broken;
}
