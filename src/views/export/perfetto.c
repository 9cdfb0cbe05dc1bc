/* Perfetto's own format: a packet for each track, and for each beginning and end of a slice. */
#include "perfetto.pb-c.h"
#include "views/export/conveyor.h"
#include "views/timeline/details.h"

enum { FLUSH_SIZE = 60 << 10 };
/* More than a packet, and an annotation, take beside their texts. */
enum { PACKET_ROOM = 512, ANNOTATION_ROOM = 32 };
/* Past the ids of all other tracks. */
#define FINDINGS_TRACK (UINT64_C(1) << 32)

enum name_kind { NAME_CATEGORY, NAME_EVENT, NAME_ANNOTATION, NAME_KINDS };

/* A slice, or a change of memory, on its way to the packer. The values of its details follow those,
 * and then its name, unless that lasts as long as the view. */
struct item {
    Perfetto__Event__Type type;
    uint32_t track;
    int64_t begin, end;
    uint64_t number; /* its flow, or 0; or the counter's value */
    const char *lasting_name, *category;
    bool is_named_once; /* a program may give each of its ranges a name of its own */
    size_t detail_count, values_size;
    struct detail details[];
};

/* All that the conveyor's worker uses. */
struct packer {
    struct text out;
    struct name_table {
        struct packer *packer;
        enum name_kind kind;
        struct map ids; /* by text */
        struct number_map
            lasting; /* the same, by the address of a text that lasts as long as the view */
    } names[NAME_KINDS];
    ARRAY(Perfetto__Event__Annotation *) annotations; /* as many as any event has had */
};

struct perfetto {
    struct timeline_sink sink;
    struct text *out;
    struct conveyor *conveyor;
    struct packer *packer;
    struct details details;
    bool has_findings;
};

/* To ask the library for a packet's size would take as long as to pack it. So the caller says how
 * many bytes its texts and annotations may take. */
static void write_packet(struct packer *packer, Perfetto__Packet *packet, size_t texts)
{
    struct text *out = &packer->out;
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

static uint64_t name_id(struct packer *packer, enum name_kind kind, const char *text)
{
    void **slot = map_slot_string(&packer->names[kind].ids, text);
    if (*slot)
        return (uintptr_t)*slot;
    Perfetto__Name name = PERFETTO__NAME__INIT, *list = &name;
    name.id = map_count(&packer->names[kind].ids);
    name.text = (char *)text;
    *slot = (void *)(uintptr_t)name.id;
    Perfetto__Names names = PERFETTO__NAMES__INIT;
    names.categories = names.events = names.annotations = &list;
    names.n_categories = kind == NAME_CATEGORY;
    names.n_events = kind == NAME_EVENT;
    names.n_annotations = kind == NAME_ANNOTATION;
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.names = &names;
    write_packet(packer, &packet, strlen(text));
    return name.id;
}

static void *find_id(void *context, const void *text)
{
    const struct name_table *table = context;
    return (void *)(uintptr_t)name_id(table->packer, table->kind, text);
}

static inline uint64_t lasting_id(struct packer *packer, enum name_kind kind, const char *text)
{
    struct name_table *table = &packer->names[kind];
    return (uintptr_t)memo_get(&table->lasting, text, find_id, table);
}

static void describe(struct packer *packer, Perfetto__Track *track, const char *name)
{
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.track = track;
    write_packet(packer, &packet, strlen(name));
}

/* For what is rare, and is packed at once. */
static struct packer *packer_of(struct timeline_sink *sink)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    conveyor_drain(perfetto->conveyor);
    return perfetto->packer;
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
    describe(packer_of(sink), &message, track->name);
}

static Perfetto__Event new_event(Perfetto__Event__Type type, uint64_t track)
{
    Perfetto__Event event = PERFETTO__EVENT__INIT;
    event.type = type;
    event.track = track;
    return event;
}

static void write_event(struct packer *packer, Perfetto__Event *event, int64_t time,
                        size_t values_size)
{
    Perfetto__Packet packet = PERFETTO__PACKET__INIT;
    packet.has_timestamp = true;
    packet.timestamp = time;
    packet.event = event;
    size_t annotations = event->n_annotations * ANNOTATION_ROOM + values_size;
    write_packet(packer, &packet, annotations + (event->name ? strlen(event->name) : 0));
}

static void annotate(struct packer *packer, Perfetto__Event *event, const char *category,
                     const struct detail *details, size_t count, char *values)
{
    while (packer->annotations.count < count) {
        ARRAY_PUSH(packer->annotations, NEW(Perfetto__Event__Annotation));
        perfetto__event__annotation__init(ARRAY_LAST(packer->annotations));
    }
    for (size_t i = 0; i < count; i++) {
        Perfetto__Event__Annotation *annotation = packer->annotations.items[i];
        annotation->name_id = lasting_id(packer, NAME_ANNOTATION, details[i].name);
        annotation->value = values + details[i].start;
    }
    event->annotations = packer->annotations.items;
    event->n_annotations = count;
    event->has_category_id = true;
    event->category_id = lasting_id(packer, NAME_CATEGORY, category);
}

static void pack_item(void *packer, void *pointer)
{
    struct item *item = pointer;
    Perfetto__Event event = new_event(item->type, item->track);
    if ((event.has_counter = item->type == PERFETTO__EVENT__TYPE__COUNTER)) {
        event.counter = (int64_t)item->number;
        write_event(packer, &event, item->begin, 0);
        return;
    }
    char *values = (char *)(item->details + item->detail_count), *name = values + item->values_size;
    if ((event.has_name_id = !item->is_named_once))
        event.name_id = item->lasting_name ? lasting_id(packer, NAME_EVENT, item->lasting_name)
                                           : name_id(packer, NAME_EVENT, name);
    else
        event.name = name;
    event.flow = item->number;
    event.has_flow = event.flow != 0;
    annotate(packer, &event, item->category, item->details, item->detail_count, values);
    write_event(packer, &event, item->begin, item->values_size);
    event = new_event(PERFETTO__EVENT__TYPE__END, item->track);
    if (item->type == PERFETTO__EVENT__TYPE__BEGIN)
        write_event(packer, &event, item->end, 0);
}

static void write_slice(struct timeline_sink *sink, const struct slice *slice)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    struct details *details = &perfetto->details;
    details_of_slice(details, slice, timeline_place(sink->timeline, slice));
    size_t list_size = details->list.count * sizeof(struct detail);
    size_t name_size = slice->action ? 0 : strlen(slice->name) + 1;
    struct item *item = conveyor_add(perfetto->conveyor,
                                     sizeof *item + list_size + details->values.size + name_size);
    *item = (struct item){.type = slice->kind == SLICE_MARK ? PERFETTO__EVENT__TYPE__INSTANT
                                                            : PERFETTO__EVENT__TYPE__BEGIN,
                          .track = slice->track->id,
                          .begin = slice->begin,
                          .end = slice->end,
                          .number = slice->execution || slice_may_submit(slice) ? slice->call : 0,
                          .lasting_name = slice->action ? slice->name : NULL,
                          .category = slice->category,
                          .is_named_once = slice->label,
                          .detail_count = details->list.count,
                          .values_size = details->values.size};
    if (list_size)
        memcpy(item->details, details->list.items, list_size);
    char *name =
        mempcpy(item->details + item->detail_count, details->values.data, item->values_size);
    memcpy(name, slice->name, name_size);
}

static void write_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                         uint64_t bytes)
{
    struct item *item = conveyor_add(((struct perfetto *)sink)->conveyor, sizeof *item);
    *item = (struct item){
        .type = PERFETTO__EVENT__TYPE__COUNTER, .track = track->id, .begin = time, .number = bytes};
}

static void write_finding(struct timeline_sink *sink, const struct finding *finding)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    struct packer *packer = packer_of(sink);
    struct details *details = &perfetto->details;
    Perfetto__Track track = PERFETTO__TRACK__INIT;
    track.id = FINDINGS_TRACK;
    track.name = "findings";
    if (!perfetto->has_findings)
        describe(packer, &track, track.name);
    perfetto->has_findings = true;
    Perfetto__Event event = new_event(PERFETTO__EVENT__TYPE__INSTANT, FINDINGS_TRACK);
    event.name = (char *)finding->rule->id;
    details_of_finding(details, finding);
    annotate(packer, &event, "finding", details->list.items, details->list.count,
             details->values.data);
    write_event(packer, &event, finding->first_time, details->values.size);
}

static void finish(struct timeline_sink *sink, const struct recording *recording,
                   struct error *failure)
{
    (void)recording;
    (void)failure;
    struct text *packed = &packer_of(sink)->out;
    text_flush(packed);
    ((struct perfetto *)sink)->out->write_errno = packed->write_errno;
}

static void perfetto_free(struct timeline_sink *sink)
{
    struct perfetto *perfetto = (struct perfetto *)sink;
    struct packer *packer = perfetto->packer;
    conveyor_free(perfetto->conveyor);
    for (int kind = 0; kind < NAME_KINDS; kind++) {
        map_clear(&packer->names[kind].ids, NULL);
        number_map_clear(&packer->names[kind].lasting, NULL);
    }
    ARRAY_EACH(annotation, packer->annotations)
        free(*annotation);
    ARRAY_FREE(packer->annotations);
    text_free(&packer->out);
    free(packer);
    details_free(&perfetto->details);
    free(perfetto);
}

struct view *perfetto_view_new(const struct view_options *options)
{
    struct packer *packer = NEW(struct packer);
    packer->out = text_to_file(options->out->file);
    for (int kind = 0; kind < NAME_KINDS; kind++)
        packer->names[kind] = (struct name_table){.packer = packer, .kind = kind};
    Perfetto__Packet first = PERFETTO__PACKET__INIT;
    first.flags = PERFETTO__PACKET__FLAGS__CLEARS_NAMES;
    write_packet(packer, &first, 0);
    struct perfetto *perfetto = NEW(struct perfetto);
    *perfetto = (struct perfetto){.sink = {.track = write_track,
                                           .slice = write_slice,
                                           .memory = write_memory,
                                           .finding = write_finding,
                                           .finish = finish,
                                           .free = perfetto_free},
                                  .out = options->out,
                                  .conveyor = conveyor_new(pack_item, packer),
                                  .packer = packer};
    return timeline_view_new(options, &perfetto->sink);
}
