/* Chrome's trace events: one JSON object, with an event on each line. It knows only processes and
 * threads, so every other track poses as a thread. */
#include "views/timeline/details.h"

/* No thread of Linux has an id from here on. */
enum { FIRST_SPARE_TID = 1 << 23 };

struct chrome {
    struct timeline_sink sink;
    struct text *out;
    bool has_events;
    int32_t first_pid;
    uint64_t last_arrow;
    struct details details;
};

static int32_t tid_of(const struct track *track)
{
    return track->kind == TRACK_THREAD ? track->tid : FIRST_SPARE_TID + (int32_t)track->id;
}

static void begin_event(struct chrome *chrome, char phase, const char *name, int32_t pid,
                        int32_t tid)
{
    struct text *out = chrome->out;
    text_add(out, chrome->has_events ? "," : "");
    chrome->has_events = true;
    text_end_line(out);
    text_add(out, "{\"ph\":\"");
    text_char(out, phase);
    text_add(out, "\",\"name\":");
    text_json(out, name);
    text_add(out, ",\"pid\":");
    text_signed(out, pid);
    text_add(out, ",\"tid\":");
    text_signed(out, tid);
}

/* The format counts microseconds. */
static void write_time(struct text *out, const char *key, uint64_t nanoseconds)
{
    text_add(out, key);
    text_unsigned(out, nanoseconds / 1000);
    text_char(out, '.');
    text_padded(out, nanoseconds % 1000, 3);
    /* A reader that multiplies and truncates would lose a nanosecond, and slices their nesting. */
    if ((uint64_t)((double)nanoseconds / 1000 * 1000) < nanoseconds)
        text_add(out, "01");
}

static void end_with_details(struct chrome *chrome, const char *category)
{
    struct text *out = chrome->out;
    text_add(out, ",\"cat\":");
    text_json(out, category);
    text_add(out, ",\"args\":{");
    ARRAY_EACH(detail, chrome->details.list) {
        text_add(out, detail == chrome->details.list.items ? "" : ",");
        text_json(out, detail->name);
        text_char(out, ':');
        text_json(out, detail_value(&chrome->details, detail));
    }
    text_add(out, "}}");
}

static void write_track(struct timeline_sink *sink, const struct track *track)
{
    struct chrome *chrome = (struct chrome *)sink;
    bool is_process = track->kind == TRACK_PROCESS;
    if (track->kind == TRACK_MEMORY)
        return;
    chrome->first_pid = chrome->first_pid ? chrome->first_pid : track->pid;
    begin_event(chrome, 'M', is_process ? "process_name" : "thread_name", track->pid,
                is_process ? 0 : tid_of(track));
    text_add(chrome->out, ",\"args\":{\"name\":");
    text_json(chrome->out, track->name);
    text_add(chrome->out, "}}");
}

/* Each end belongs to the slice that its thread is in at that time. */
static void write_arrow(struct chrome *chrome, const struct slice *slice)
{
    const struct submitter *submitter = &slice->execution->submitter;
    chrome->last_arrow++;
    for (int is_head = 0; is_head < 2; is_head++) {
        begin_event(chrome, is_head ? 'f' : 's', "submission", slice->track->pid,
                    is_head ? tid_of(slice->track) : submitter->tid);
        write_time(chrome->out, ",\"ts\":", is_head ? slice->begin : submitter->origin.time);
        text_add(chrome->out, ",\"cat\":\"submission\",\"id\":");
        text_unsigned(chrome->out, chrome->last_arrow);
        text_add(chrome->out, is_head ? ",\"bp\":\"e\"}" : "}");
    }
}

static void write_slice(struct timeline_sink *sink, const struct slice *slice)
{
    struct chrome *chrome = (struct chrome *)sink;
    bool is_instant = slice->kind == SLICE_MARK;
    begin_event(chrome, is_instant ? 'i' : 'X', slice->name, slice->track->pid,
                tid_of(slice->track));
    write_time(chrome->out, ",\"ts\":", slice->begin);
    if (!is_instant)
        write_time(chrome->out, ",\"dur\":", slice->end - slice->begin);
    details_of_slice(&chrome->details, slice, timeline_place(sink->timeline, slice));
    end_with_details(chrome, slice->category);
    if (slice->execution)
        write_arrow(chrome, slice);
}

static void write_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                         uint64_t bytes)
{
    struct chrome *chrome = (struct chrome *)sink;
    begin_event(chrome, 'C', track->name, track->pid, 0);
    write_time(chrome->out, ",\"ts\":", time);
    text_format(chrome->out, ",\"args\":{\"bytes\":%lu}}", bytes);
}

static void write_finding(struct timeline_sink *sink, const struct finding *finding)
{
    struct chrome *chrome = (struct chrome *)sink;
    begin_event(chrome, 'i', finding->rule->id, chrome->first_pid, 0);
    write_time(chrome->out, ",\"s\":\"g\",\"ts\":", finding->first_time);
    details_of_finding(&chrome->details, finding);
    end_with_details(chrome, "finding");
}

static void finish(struct timeline_sink *sink, const struct recording *recording,
                   struct error *failure)
{
    (void)recording;
    (void)failure;
    text_add(((struct chrome *)sink)->out, "\n]}\n");
}

static void chrome_free(struct timeline_sink *sink)
{
    details_free(&((struct chrome *)sink)->details);
    free(sink);
}

struct view *chrome_view_new(const struct view_options *options)
{
    struct chrome *chrome = NEW(struct chrome);
    *chrome = (struct chrome){.sink = {.track = write_track,
                                       .slice = write_slice,
                                       .memory = write_memory,
                                       .finding = write_finding,
                                       .finish = finish,
                                       .free = chrome_free},
                              .out = options->out};
    text_add(options->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    return timeline_view_new(options, &chrome->sink);
}
