/* Perfetto's own format: a packet for each track, and for each beginning and end of a slice. */
#include "perfetto.pb-c.h"
#include "views/timeline/details.h"

enum { FLUSH_SIZE = 60 << 10 };
/* More than a packet, and an annotation, take beside their texts. */
enum { PACKET_ROOM = 512, ANNOTATION_ROOM = 32 };
/* Past the ids of all other tracks. */
#define FINDINGS_TRACK (UINT64_C(1) << 32)

enum name_kind { NAME_CATEGORY, NAME_EVENT, NAME_ANNOTATION, NAME_KINDS };

struct perfetto {
    struct timeline_sink sink;
    struct text *out;
    struct name_table {
        struct perfetto *perfetto;
        enum name_kind kind;
        struct map ids;      /* by text */
        struct memo lasting; /* the same, by the address of a text that lasts as long as the view */
    } names[NAME_KINDS];
    bool has_findings;
    struct details details;
    ARRAY(Perfetto__Event__Annotation) annotations;
    ARRAY(Perfetto__Event__Annotation *) pointers;
};

/* To ask the library for a packet's size would take as long as to pack it. So the caller says how
 * many bytes its texts and annotations may take. */
static void write_packet(struct perfetto *perfetto, Perfetto__Packet *packet, size_t texts)
{
    struct text *out = perfetto->out;
    Perfetto__Trace trace = PERFETTO__TRACE__INIT;
    packet->sequence_id = 1;
    packet->flags = packet->flags ? packet->flags : PERFETTO__PACKET__FLAGS__NEEDS_NAMES;
    trace.n_packet = 1;
    trace.packet = &packet;
    uint8_t *room = (uint8_t *)text_room(out, PACKET_ROOM + texts);
    out->size += perfetto__trace__pack(&trace, room);
    if (out->size >= FLUSH_SIZE)
        text_flush(out);
}

static uint64_t name_id(struct perfetto *perfetto, enum name_kind kind, const char *text)
{
    void **slot = map_slot_string(&perfetto->names[kind].ids, text);
    if (*slot)
        return (uintptr_t)*slot;
    Perfetto__Name name = PERFETTO__NAME__INIT, *list = &name;
    name.id = map_count(&perfetto->names[kind].ids);
    name.text = (char *)text;
    *slot = (void *)(uintptr_t)name.id;
    Perfetto__Names names = PERFETTO__NAMES__INIT;
    names.categories = names.events = names.annotations = &list;
    names.n_categories = kind == NAME_CATEGORY;
    names.n_events = kind == NAME_EVENT;
    names.n_annotations = kind == NAME_ANNOTATION;
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.names = &names;
    write_packet(perfetto, &packet, strlen(text));
    return name.id;
}

static void *find_id(void *context, const void *text)
{
    const struct name_table *table = context;
    return (void *)(uintptr_t)name_id(table->perfetto, table->kind, text);
}

static uint64_t lasting_id(struct perfetto *perfetto, enum name_kind kind, const char *text)
{
    struct name_table *table = &perfetto->names[kind];
    return (uintptr_t)memo_get(&table->lasting, text, find_id, table);
}

static void describe(struct perfetto *perfetto, Perfetto__Track *track, const char *name)
{
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.track = track;
    write_packet(perfetto, &packet, strlen(name));
}

static void write_track(struct timeline_sink *sink, const struct track *track)
{
    Perfetto__Track message = PERFETTO__TRACK__INIT;
    Perfetto__Track__Process process = PERFETTO__TRACK__PROCESS__INIT;
    Perfetto__Track__Thread thread = PERFETTO__TRACK__THREAD__INIT;
    Perfetto__Track__Counter counter = PERFETTO__TRACK__COUNTER__INIT;
    message.id = track->id;
    process.pid = thread.pid = track->pid;
    process.name = thread.name = track->name;
    /* Perfetto takes a thread whose id is a process's for that process's first. */
    thread.tid = track->tid == track->process->control.pid ? track->pid : track->tid;
    counter.unit = PERFETTO__TRACK__COUNTER__UNIT__BYTES;
    if (track->kind == TRACK_PROCESS) {
        message.process = &process;
    } else if (track->kind == TRACK_THREAD) {
        message.thread = &thread;
    } else {
        message.name = track->name;
        message.has_parent = true;
        message.parent = track->parent->id;
        message.counter = track->kind == TRACK_MEMORY ? &counter : NULL;
    }
    describe((struct perfetto *)sink, &message, track->name);
}

static Perfetto__Event new_event(Perfetto__Event__Type type, uint64_t track)
{
    Perfetto__Event event = PERFETTO__EVENT__INIT;
    event.type = type;
    event.track = track;
    return event;
}

static void write_event(struct perfetto *perfetto, Perfetto__Event *event, int64_t time)
{
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.has_timestamp = true;
    packet.timestamp = time;
    packet.event = event;
    size_t annotations = event->n_annotations * ANNOTATION_ROOM + perfetto->details.values.size;
    write_packet(perfetto, &packet, annotations + (event->name ? strlen(event->name) : 0));
}

/* Gives the event its category, and the details that were last made. */
static void annotate(struct perfetto *perfetto, Perfetto__Event *event, const char *category)
{
    perfetto->annotations.count = perfetto->pointers.count = 0;
    ARRAY_EACH(detail, perfetto->details.list) {
        Perfetto__Event__Annotation annotation = PERFETTO__EVENT__ANNOTATION__INIT;
        annotation.name_id = lasting_id(perfetto, NAME_ANNOTATION, detail->name);
        annotation.value = detail_value(&perfetto->details, detail);
        ARRAY_PUSH(perfetto->annotations, annotation);
    }
    ARRAY_EACH(annotation, perfetto->annotations)
        ARRAY_PUSH(perfetto->pointers, annotation);
    event->annotations = perfetto->pointers.items;
    event->n_annotations = perfetto->pointers.count;
    event->has_category_id = true;
    event->category_id = lasting_id(perfetto, NAME_CATEGORY, category);
}

static void write_slice(struct timeline_sink *sink, const struct slice *slice)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    bool is_instant = slice->kind == SLICE_MARK;
    Perfetto__Event event =
        new_event(is_instant ? PERFETTO__EVENT__TYPE__INSTANT : PERFETTO__EVENT__TYPE__BEGIN,
                  slice->track->id);
    /* A program may give each of its ranges a name of its own, so those are not remembered. */
    event.name = slice->label ? (char *)slice->name : NULL;
    event.has_name_id = !slice->label;
    if (!slice->label)
        event.name_id = (slice->action ? lasting_id : name_id)(perfetto, NAME_EVENT, slice->name);
    event.has_flow = slice->execution || slice_may_submit(slice);
    event.flow = slice->call;
    details_of_slice(&perfetto->details, slice, timeline_place(sink->timeline, slice));
    annotate(perfetto, &event, slice->category);
    write_event(perfetto, &event, slice->begin);
    event = new_event(PERFETTO__EVENT__TYPE__END, slice->track->id);
    if (!is_instant)
        write_event(perfetto, &event, slice->end);
}

static void write_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                         uint64_t bytes)
{
    Perfetto__Event event = new_event(PERFETTO__EVENT__TYPE__COUNTER, track->id);
    event.has_counter = true;
    event.counter = (int64_t)bytes;
    write_event((struct perfetto *)sink, &event, time);
}

static void write_finding(struct timeline_sink *sink, const struct finding *finding)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    Perfetto__Track track = PERFETTO__TRACK__INIT;
    track.id = FINDINGS_TRACK;
    track.name = "findings";
    if (!perfetto->has_findings)
        describe(perfetto, &track, track.name);
    perfetto->has_findings = true;
    Perfetto__Event event = new_event(PERFETTO__EVENT__TYPE__INSTANT, FINDINGS_TRACK);
    event.name = (char *)finding->rule->id;
    details_of_finding(&perfetto->details, finding);
    annotate(perfetto, &event, "finding");
    write_event(perfetto, &event, finding->first_time);
}

static void perfetto_free(struct timeline_sink *sink)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    for (int kind = 0; kind < NAME_KINDS; kind++) {
        map_clear(&perfetto->names[kind].ids, NULL);
        memo_clear(&perfetto->names[kind].lasting, NULL);
    }
    details_free(&perfetto->details);
    ARRAY_FREE(perfetto->annotations);
    ARRAY_FREE(perfetto->pointers);
    free(perfetto);
}

struct view *perfetto_view_new(const struct view_options *options)
{
    struct perfetto *perfetto = NEW(struct perfetto);
    *perfetto = (struct perfetto){.sink = {.track = write_track,
                                           .slice = write_slice,
                                           .memory = write_memory,
                                           .finding = write_finding,
                                           .free = perfetto_free},
                                  .out = options->out};
    for (int kind = 0; kind < NAME_KINDS; kind++)
        perfetto->names[kind] = (struct name_table){.perfetto = perfetto, .kind = kind};
    Perfetto__Packet first = PERFETTO__PACKET__INIT;
    first.flags = PERFETTO__PACKET__FLAGS__CLEARS_NAMES;
    write_packet(perfetto, &first, 0);
    return timeline_view_new(options, &perfetto->sink);
}
