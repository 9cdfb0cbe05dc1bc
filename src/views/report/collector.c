#include "views/report/collector.h"

#include "text/escape.h"
#include "text/numbers.h"

/* Arguments may take so many bytes before compression. They are dealt out evenly over the run. */
enum { DETAIL_ROOM = 28 << 20, DETAIL_ADVANCE = 4 << 20 };
enum { RECENT_BLOCKS = 64 };

/* A slice, or a block of folded ones. page/data.js reads them in this order. */
struct entry {
    int64_t track, depth, begin, end, name, details, place, call;
    int64_t folded, busy; /* of a block: how many slices, and their time */
};

/* It takes the name that has most of its time, if one has. */
struct block {
    struct block_key {
        uint64_t row, grain, gap;
    } key;
    struct entry entry;
    struct text name;
    const char *kind, *api;
    int64_t lead;
};

struct change {
    int64_t time;
    uint64_t bytes;
};

/* The changes of memory in one grain of time. */
struct changes {
    uint32_t track;
    struct change peak, last;
};

struct collector {
    struct timeline_sink sink;
    const struct fold_plan *plan;
    struct catalogue *catalogue;
    struct text *out;
    struct text tracks, slices, memory; /* items of JSON, each with a comma before it */
    struct entry previous;
    struct map blocks, changes;
    struct block *recent[RECENT_BLOCKS];
    struct details details;
    uint64_t kept, without_details;
};

static void add_number(struct text *text, int64_t number)
{
    text_char(text, ',');
    text_signed(text, number);
}

/* Differences are shorter than times, and compress better. */
static void add_entry(struct collector *collector, const struct entry *entry)
{
    const struct entry *previous = &collector->previous;
    const int64_t numbers[] = {entry->track,
                               entry->depth,
                               entry->begin - previous->begin,
                               entry->end - entry->begin,
                               entry->name,
                               entry->details,
                               entry->place,
                               entry->call - previous->call,
                               entry->folded,
                               entry->busy};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        add_number(&collector->slices, numbers[i]);
    collector->previous = *entry;
}

/* What the page colours it by. */
static const char *kind_of(const struct slice *slice)
{
    const struct action *action = slice->action;
    if (!action)
        return slice->category;
    if (call_is_error(action->call))
        return "failure";
    if (action_does(action, VERB_BUILDS))
        return "build";
    if (slice_may_submit(slice))
        return "submission";
    return action_does(action, VERB_WAITS) ? "wait" : "call";
}

static void keep(struct collector *collector, const struct slice *slice)
{
    struct catalogue *catalogue = collector->catalogue;
    const struct fold_plan *plan = collector->plan;
    double progress = (double)++collector->kept / (double)(plan->kept + 1);
    size_t room = DETAIL_ADVANCE + (progress < 1 ? progress : 1) * (DETAIL_ROOM - DETAIL_ADVANCE);
    details_of_slice(&collector->details, slice, NULL);
    struct entry entry = {
        .track = slice->track->id,
        .depth = slice->depth,
        .begin = slice->begin,
        .end = slice->end,
        .name = catalogue_name(catalogue, slice->name, kind_of(slice),
                               slice->action ? slice->category : ""),
        .details = catalogue_details(catalogue, &collector->details, room),
        .place = catalogue_place(catalogue, timeline_place(collector->sink.timeline, slice)),
        .call = (int64_t)slice->call};
    collector->without_details += !entry.details && collector->details.list.count;
    add_entry(collector, &entry);
}

static void vote(struct block *block, const struct slice *slice)
{
    int64_t weight = slice->end - slice->begin + 1;
    bool is_leader = block->name.size && strcmp(block->name.data, slice->name) == 0;
    block->lead += is_leader ? weight : -weight;
    if (block->lead >= 0)
        return;
    block->lead = -block->lead;
    block->name.size = 0;
    text_bytes(&block->name, slice->name, strlen(slice->name) + 1);
    block->kind = kind_of(slice);
    block->api = slice->action ? slice->category : "";
}

static struct block *block_of(struct collector *collector, const struct slice *slice, size_t gap)
{
    const struct block_key key = {slice_row(slice), slice->begin / collector->plan->grain, gap};
    struct block **recent =
        &collector->recent[(slice->track->id * 4 + slice->depth) % RECENT_BLOCKS];
    if (*recent && (*recent)->key.row == key.row && (*recent)->key.grain == key.grain &&
        (*recent)->key.gap == key.gap)
        return *recent;
    struct block **slot = (struct block **)map_slot(&collector->blocks, &key, sizeof key);
    if (!*slot)
        *(*slot = NEW(struct block)) = (struct block){
            .key = key,
            .entry = {.track = slice->track->id, .depth = slice->depth, .begin = slice->begin}};
    return *recent = *slot;
}

static void fold(struct collector *collector, const struct slice *slice, size_t gap)
{
    struct block *block = block_of(collector, slice, gap);
    struct entry *entry = &block->entry;
    entry->begin = slice->begin < entry->begin ? slice->begin : entry->begin;
    entry->end = slice->end > entry->end ? slice->end : entry->end;
    entry->folded++;
    entry->busy += slice->end - slice->begin;
    vote(block, slice);
}

static void take_slice(struct timeline_sink *sink, const struct slice *slice)
{
    struct collector *collector = (struct collector *)sink;
    const struct fold_plan *plan = collector->plan;
    size_t before = fold_plan_windows_before(plan, slice->begin);
    if (slice->end - slice->begin >= plan->grain || slice->is_unfinished ||
        (before && slice->begin <= plan->windows.items[before - 1].end))
        keep(collector, slice);
    else
        fold(collector, slice, before);
}

static void take_track(struct timeline_sink *sink, const struct track *track)
{
    static const char *const kinds[] = {[TRACK_PROCESS] = "process",
                                        [TRACK_RANGES] = "ranges",
                                        [TRACK_THREAD] = "thread",
                                        [TRACK_QUEUE] = "queue",
                                        [TRACK_MEMORY] = "memory"};
    struct text *out = &((struct collector *)sink)->tracks;
    text_format(out,
                ",{\"kind\":\"%s\",\"process\":%u,\"pid\":%d,\"tid\":%d,\"group\":%u,\"name\":",
                kinds[track->kind], track->parent ? track->parent->id : track->id,
                track->process->control.pid, track->tid, track->first_lane);
    text_json(out, track->name);
    text_char(out, '}');
}

static void add_change(struct collector *collector, uint32_t track, struct change change)
{
    add_number(&collector->memory, track);
    add_number(&collector->memory, change.time);
    add_number(&collector->memory, (int64_t)change.bytes);
}

static void add_changes(struct collector *collector, const struct changes *changes)
{
    if (changes->peak.bytes != changes->last.bytes)
        add_change(collector, changes->track, changes->peak);
    add_change(collector, changes->track, changes->last);
}

static void take_memory(struct timeline_sink *sink, const struct track *track, int64_t time,
                        uint64_t bytes)
{
    struct collector *collector = (struct collector *)sink;
    int64_t grain = collector->plan->memory_grain;
    struct change change = {time, bytes};
    struct changes **slot = (struct changes **)map_slot_number(&collector->changes, track->id);
    struct changes *changes = *slot;
    if (changes && grain && changes->last.time / grain == time / grain) {
        changes->peak = bytes > changes->peak.bytes ? change : changes->peak;
        changes->last = change;
        return;
    }
    if (changes)
        add_changes(collector, changes);
    else
        *slot = changes = NEW(struct changes);
    *changes = (struct changes){track->id, change, change};
}

static void write_list(struct text *out, const char *start, const struct text *items, size_t skip)
{
    text_add(out, start);
    if (items->size)
        text_bytes(out, items->data + skip, items->size - skip);
    text_char(out, ']');
}

static void finish(struct timeline_sink *sink, const struct recording *recording,
                   struct error *failure)
{
    struct collector *collector = (struct collector *)sink;
    const struct fold_plan *plan = collector->plan;
    struct text *out = collector->out;
    struct block *block;
    struct changes *changes;
    (void)recording;
    (void)failure;
    MAP_EACH(block, &collector->blocks) {
        block->entry.name =
            catalogue_name(collector->catalogue, block->name.data, block->kind, block->api);
        add_entry(collector, &block->entry);
    }
    MAP_EACH(changes, &collector->changes)
        add_changes(collector, changes);
    write_list(out, ",\"tracks\":[null", &collector->tracks, 0);
    write_list(out, ",\"slices\":[", &collector->slices, 1);
    write_list(out, ",\"memory\":[", &collector->memory, 1);
    text_format(out,
                ",\"end\":%ld,\"folding\":{\"kept\":%lu,\"grain\":%ld,\"memoryGrain\":%ld,"
                "\"withoutDetails\":%lu}",
                plan->end, collector->kept, plan->grain, plan->memory_grain,
                collector->without_details);
}

static void block_free(void *block)
{
    text_free(&((struct block *)block)->name);
    free(block);
}

static void collector_free(struct timeline_sink *sink)
{
    struct collector *collector = (struct collector *)sink;
    text_free(&collector->tracks);
    text_free(&collector->slices);
    text_free(&collector->memory);
    map_clear(&collector->blocks, block_free);
    map_clear(&collector->changes, free);
    details_free(&collector->details);
    free(collector);
}

struct view *collector_view_new(const struct view_options *options, const struct fold_plan *plan,
                                struct catalogue *catalogue)
{
    struct collector *collector = NEW(struct collector);
    *collector = (struct collector){.sink = {.track = take_track,
                                             .slice = take_slice,
                                             .memory = take_memory,
                                             .finish = finish,
                                             .free = collector_free},
                                    .plan = plan,
                                    .catalogue = catalogue,
                                    .out = options->out};
    return timeline_view_new(options, &collector->sink);
}
