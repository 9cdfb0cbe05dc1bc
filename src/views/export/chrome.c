/* Chrome's trace events: one JSON object, with an event on each line. It knows only processes and
 * threads, so every other track poses as a thread. */
#include "text/escape.h"
#include "text/numbers.h"
#include "text/phrase.h"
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
    /* Phrases: of strings that last as long as the view, by their addresses; and by pid and tid. */
    struct number_map strings, keys, owners;
};

static int32_t tid_of(const struct track *track)
{
    return track->kind == TRACK_THREAD ? track->tid : FIRST_SPARE_TID + (int32_t)track->id;
}

static void *quote(void *context, const void *string)
{
    (void)context;
    struct text text = {0};
    text_json(&text, string);
    return phrase_take(&text);
}

/* For one that lasts as long as the view. */
static inline void write_lasting(struct chrome *chrome, const char *string)
{
    text_phrase(chrome->out, memo_get(&chrome->strings, string, quote, NULL));
}

/* Its name comes next. */
static inline void open_event(struct chrome *chrome, char phase)
{
    struct text *out = chrome->out;
    if (chrome->has_events)
        text_char(out, ',');
    chrome->has_events = true;
    text_end_line(out);
    text_add(out, "{\"ph\":\"");
    text_char(out, phase);
    text_add(out, "\",\"name\":");
}

static void *make_owner(void *context, const void *key)
{
    (void)context;
    struct text text = {0};
    text_format(&text, ",\"pid\":%d,\"tid\":%d", (int32_t)((uintptr_t)key >> 32),
                (int32_t)(uintptr_t)key);
    return phrase_take(&text);
}

static inline void write_owner(struct chrome *chrome, int32_t pid, int32_t tid)
{
    uintptr_t key = (uint64_t)pid << 32 | (uint32_t)tid;
    text_phrase(chrome->out, memo_get(&chrome->owners, (void *)key, make_owner, NULL));
}

static void begin_event(struct chrome *chrome, char phase, const char *name, int32_t pid,
                        int32_t tid)
{
    open_event(chrome, phase);
    text_json(chrome->out, name);
    write_owner(chrome, pid, tid);
}

/* The format counts microseconds. */
static inline void write_time(struct text *out, const char *key, uint64_t nanoseconds)
{
    text_add(out, key);
    text_thousandths(out, nanoseconds);
    /* A reader that multiplies and truncates would lose a nanosecond, and slices their nesting. */
    if ((uint64_t)((double)nanoseconds / 1000 * 1000) < nanoseconds)
        text_add(out, "01");
}

/* Up to the quote that opens its value. */
static void *make_key(void *context, const void *name)
{
    (void)context;
    struct text text = {0};
    text_json(&text, name);
    text_add(&text, ":\"");
    return phrase_take(&text);
}

static void end_with_details(struct chrome *chrome, const char *category)
{
    struct text *out = chrome->out;
    text_add(out, ",\"cat\":");
    write_lasting(chrome, category);
    text_add(out, ",\"args\":{");
    ARRAY_EACH(detail, chrome->details.list) {
        text_phrase(out, memo_get(&chrome->keys, detail->name, make_key, NULL));
        text_json_inside(out, detail_value(&chrome->details, detail));
        text_add(out, "\",");
    }
    out->size -= chrome->details.list.count ? strlen(",") : 0;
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
        open_event(chrome, is_head ? 'f' : 's');
        text_add(chrome->out, "\"submission\"");
        write_owner(chrome, slice->track->pid, is_head ? tid_of(slice->track) : submitter->tid);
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
    open_event(chrome, is_instant ? 'i' : 'X');
    if (slice->action)
        write_lasting(chrome, slice->name);
    else
        text_json(chrome->out, slice->name);
    write_owner(chrome, slice->track->pid, tid_of(slice->track));
    write_time(chrome->out, ",\"ts\":", slice->begin);
    if (!is_instant)
        write_time(chrome->out, ",\"dur\":", slice->end - slice->begin);
    details_of_slice(&chrome->details, slice, timeline_place(sink->timeline, slice));
    end_with_details(chrome, slice->category);
    if (slice->execution && !slice->execution->submitter.origin.is_left_out)
        write_arrow(chrome, slice);
}

static void write_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                         uint64_t bytes)
{
    struct chrome *chrome = (struct chrome *)sink;
    begin_event(chrome, 'C', track->name, track->pid, 0);
    write_time(chrome->out, ",\"ts\":", time);
    text_add(chrome->out, ",\"args\":{\"bytes\":");
    text_unsigned(chrome->out, bytes);
    text_add(chrome->out, "}}");
}

static void end_process(struct timeline_sink *sink, const struct track *track)
{
    (void)track;
    number_map_clear(&((struct chrome *)sink)->owners, free);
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
    struct chrome *chrome = (struct chrome *)sink;
    details_free(&chrome->details);
    number_map_clear(&chrome->strings, free);
    number_map_clear(&chrome->keys, free);
    number_map_clear(&chrome->owners, free);
    free(sink);
}

struct view *chrome_view_new(const struct view_options *options)
{
    struct chrome *chrome = NEW(struct chrome);
    *chrome = (struct chrome){.sink = {.track = write_track,
                                       .slice = write_slice,
                                       .memory = write_memory,
                                       .process_end = end_process,
                                       .finding = write_finding,
                                       .finish = finish,
                                       .free = chrome_free},
                              .out = options->out};
    text_add(options->out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    return timeline_view_new(options, &chrome->sink);
}
