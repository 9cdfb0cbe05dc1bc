#include "format/reader.h"

#include <unistd.h>

#include "format/ahead.h"
#include "format/stream.h"

enum {
    /* A live view runs this far behind the clock, so that no thread's older record comes late. */
    GRACE = 20 * 1000 * 1000,
    WAIT_MICROSECONDS = 10 * 1000,
    /* A thread that a debugger stopped in the middle of a record holds the view up this often. */
    STALL_LIMIT = 100,
    /* With more threads than this in the merge, each keeps no pages, and a slice of its block. */
    CROWD = 256,
};

/* A process's part of the merge. Its own turn comes when its next chunk began, and at its end. */
struct part {
    struct process *process;
    struct chunk_place place;
    struct chunk found;
    struct ahead *ahead;  /* of `found`; may be NULL */
    struct map lanes;     /* by thread number */
    size_t queued;        /* its lanes in the heap */
    uint64_t size, given; /* bytes: of its files once that is asked, and of its lanes' chunks */
    int64_t gap_told;     /* the process's `kept_from` at the last EVENT_GAP */
    uint32_t threads;     /* that it has met */
    bool has_begun, is_queued, has_ended;
    bool is_final;   /* nothing that it writes from now on will be read */
    bool is_drained; /* and all its chunks were found */
};

/* A thread's part of the merge. */
struct lane {
    struct part *part;
    struct stream *stream;
    bool is_queued;
};

/* `lane` is NULL for a part's own turn. */
struct turn {
    int64_t time;
    struct part *part;
    struct lane *lane;
};

struct reader {
    struct recording *recording;
    bool follows, awaits_exits;
    int64_t horizon;
    unsigned stalls;
    ARRAY(struct part *) parts;
    ARRAY(struct turn) heap;
    bool top_is_spent; /* the last event came from the lane at the top */
    /* Its stream, while no look at the heap is needed: up to this time. */
    struct stream *running;
    int64_t running_until;
    bool running_awaits; /* its next call must first be seen to have returned */
    struct process *to_retire;
    struct plain_calls *plain; /* NULL unless it gathers them */
};

static void heap_push(struct reader *reader, struct turn turn)
{
    ARRAY_PUSH(reader->heap, turn);
    struct turn *heap = reader->heap.items;
    size_t at = reader->heap.count - 1;
    for (; at && heap[(at - 1) / 2].time > turn.time; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = turn;
}

static inline void heap_settle_top(struct reader *reader)
{
    struct turn *heap = reader->heap.items;
    for (size_t at = 0, child; (child = 2 * at + 1) < reader->heap.count; at = child) {
        child += child + 1 < reader->heap.count && heap[child + 1].time < heap[child].time;
        if (heap[at].time <= heap[child].time)
            break;
        struct turn later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

static void heap_pop(struct reader *reader)
{
    reader->heap.items[0] = reader->heap.items[--reader->heap.count];
    heap_settle_top(reader);
}

static bool is_crowded(const struct reader *reader)
{
    return reader->heap.count >= CROWD;
}

static void lane_free(void *lane)
{
    stream_free(((struct lane *)lane)->stream);
    free(lane);
}

static void queue_lane(struct reader *reader, struct lane *lane)
{
    struct stream *stream = lane->stream;
    if (lane->is_queued)
        return;
    if (stream_ready(stream)) {
        lane->is_queued = true;
        lane->part->queued++;
        heap_push(reader, (struct turn){stream->next.time, lane->part, lane});
    } else if (stream->is_over && !stream->depth) {
        uint64_t number = stream->thread.number;
        map_remove(&lane->part->lanes, &number, sizeof number);
        lane_free(lane);
    }
}

static void queue_lanes(struct reader *reader, struct part *part)
{
    /* From a copy, since a lane that is over leaves the map. */
    ARRAY(struct lane *) lanes = {0};
    struct lane *lane;
    MAP_EACH(lane, &part->lanes)
        ARRAY_PUSH(lanes, lane);
    ARRAY_EACH(each, lanes)
        queue_lane(reader, *each);
    ARRAY_FREE(lanes);
}

static void queue_part(struct reader *reader, struct part *part)
{
    if (part->is_queued || part->has_ended)
        return;
    if (!part->found.header && !part->is_drained) {
        part->found = chunk_map_next(part->process, &part->place);
        part->ahead = ahead_start(&part->found);
    }
    part->is_drained = part->is_final && !part->found.header;
    int64_t time = INT64_MIN;
    if (!part->has_begun || part->gap_told != part->process->kept_from)
        time = part->process->start_time;
    else if (part->found.header)
        time = process_time(part->process, part->found.header->begin.ticks);
    else if (!part->is_final || part->queued)
        return;
    if (part->found.header && is_crowded(reader))
        chunk_give_pages_back(&part->found);
    part->is_queued = true;
    heap_push(reader, (struct turn){time, part, NULL});
}

static struct chunk take_found(struct part *part)
{
    struct chunk chunk = part->found;
    ahead_finish(part->ahead, &chunk);
    part->found = (struct chunk){0};
    part->ahead = NULL;
    return chunk;
}

static void drop_found(struct part *part)
{
    struct chunk chunk = take_found(part);
    chunk_unmap(&chunk);
}

static void give_chunk_to_thread(struct reader *reader, struct part *part)
{
    struct lane **slot = (struct lane **)map_slot_number(&part->lanes, part->found.header->thread);
    if (!*slot) {
        part->threads++;
        *slot = NEW(struct lane);
        **slot = (struct lane){part, stream_new(part->process, part->found.header), false};
    }
    part->given += part->found.size;
    (*slot)->stream->is_crowded = is_crowded(reader);
    stream_add_chunk((*slot)->stream, take_found(part));
    queue_lane(reader, *slot);
}

/* Queues the exits of the calls that were in flight at the end. False if there are none. */
static bool abandon_calls(struct reader *reader, struct part *part)
{
    const struct control_page *control = &part->process->control;
    bool has_ended = !part->process->is_running;
    if (has_ended)
        process_refresh(part->process);
    if (part->threads < control->threads && !control->dropped_segment && has_ended)
        process_note_damage(part->process, "the calls of some threads are missing");
    struct lane *lane;
    MAP_EACH(lane, &part->lanes) {
        struct stream *stream = lane->stream;
        if (stream->awaited_segment > control->dropped_segment && has_ended)
            process_note_damage(part->process, "the end of a thread is missing");
        stream_close(stream);
    }
    queue_lanes(reader, part);
    return part->queued > 0;
}

/* True if the turn gave an event. */
static bool take_part_turn(struct reader *reader, struct part *part, struct event *event)
{
    heap_pop(reader);
    part->is_queued = false;
    *event = (struct event){EVENT_PROCESS_BEGIN, .process = part->process};
    bool has_event = !part->has_begun || part->gap_told != part->process->kept_from;
    if (!part->has_begun) {
        part->has_begun = true;
        process_learn(part->process);
    } else if (has_event) {
        part->gap_told = part->process->kept_from;
        event->kind = EVENT_GAP;
    } else if (part->found.header) {
        give_chunk_to_thread(reader, part);
    } else if (!abandon_calls(reader, part)) {
        part->has_ended = true;
        process_learn(reader->to_retire = part->process);
        map_clear(&part->lanes, lane_free);
        event->kind = EVENT_PROCESS_END;
        return true;
    }
    queue_part(reader, part);
    return has_event;
}

static void unqueue_top_lane(struct reader *reader)
{
    struct lane *lane = reader->heap.items[0].lane;
    struct part *part = lane->part;
    heap_pop(reader);
    lane->is_queued = false;
    part->queued--;
    queue_lane(reader, lane);
    if (!part->queued)
        queue_part(reader, part);
}

/* A process that runs on past the end of the reading is cut off at the horizon. */
static void cut_off(struct reader *reader, struct turn *top)
{
    if (top->lane) {
        stream_close(top->lane->stream);
        reader->top_is_spent = true;
    } else {
        drop_found(top->part);
        top->part->is_drained = true;
    }
    top->time = INT64_MIN;
}

/* Up to when the lane at the top comes first. */
static inline int64_t end_of_turn(const struct reader *reader)
{
    int64_t end = reader->horizon;
    for (size_t child = 1; child <= 2 && child < reader->heap.count; child++)
        end = reader->heap.items[child].time < end ? reader->heap.items[child].time : end;
    return end;
}

/* The lane at the top has more, or else is left spent. */
static inline bool advance_top(struct reader *reader)
{
    struct turn *top = reader->heap.items;
    if (!stream_ready(top->lane->stream))
        return false;
    reader->top_is_spent = false;
    top->time = top->lane->stream->next.time;
    heap_settle_top(reader);
    return true;
}

/* From any threads of the process at the top, for as long as one of them comes next. */
__attribute__((noinline)) static bool gather_plain_calls(struct reader *reader)
{
    struct plain_calls *plain = reader->plain;
    const struct turn *top = reader->heap.items;
    plain->count = 0;
    plain->process = top->part->process;
    while (stream_take_plain(top->lane->stream, plain, end_of_turn(reader))) {
        reader->top_is_spent = true;
        reader->running = NULL;
        if (plain->count == PLAIN_CALL_LIMIT || !advance_top(reader) || !top->lane ||
            top->part->process != plain->process || top->time > reader->horizon)
            break;
    }
    return plain->count;
}

static inline struct event take_lane_turn(struct reader *reader, struct stream *stream)
{
    if (reader->plain && stream_may_be_plain(stream, reader->plain) && gather_plain_calls(reader))
        return (struct event){.kind = EVENT_PLAIN_CALLS};
    reader->top_is_spent = true;
    return stream_take(stream, reader->running_until);
}

__attribute__((noinline)) static struct event find_event(struct reader *reader)
{
    if (reader->to_retire)
        process_retire(reader->to_retire);
    reader->to_retire = NULL;
    for (struct event event; reader->heap.count;) {
        struct turn *top = reader->heap.items;
        reader->running = NULL;
        if (reader->top_is_spent && !advance_top(reader)) {
            reader->top_is_spent = false;
            unqueue_top_lane(reader);
            continue;
        }
        if (top->time > reader->horizon && reader->follows)
            break;
        reader->running_awaits = reader->awaits_exits && !top->part->is_final;
        if (reader->running_awaits && top->lane && stream_next_is_running(top->lane->stream))
            break;
        if (top->time > reader->horizon && top->part->process->is_running &&
            !(top->lane && top->lane->stream->is_closed)) {
            cut_off(reader, top);
        } else if (top->lane) {
            reader->running = top->lane->stream;
            reader->running_until = end_of_turn(reader);
            if ((event = take_lane_turn(reader, top->lane->stream)).kind != EVENT_IDLE)
                return event;
        } else if (take_part_turn(reader, top->part, &event)) {
            return event;
        }
    }
    return (struct event){.kind = reader->follows ? EVENT_IDLE : EVENT_END};
}

struct event reader_next(struct reader *reader)
{
    /* Nearly always, the last event's lane has the next one too. */
    struct stream *stream = reader->running;
    if (stream && stream_ready(stream) && stream->next.time <= reader->running_until &&
        !(reader->running_awaits && stream_next_is_running(stream))) {
        struct event event = take_lane_turn(reader, stream);
        if (event.kind != EVENT_IDLE)
            return event;
    }
    return find_event(reader);
}

static bool has_record_in_progress(const struct part *part)
{
    struct lane *lane;
    MAP_EACH(lane, &part->lanes)
        if (lane->stream->is_in_progress)
            return true;
    return false;
}

static struct part *part_new(struct process *process)
{
    struct part *part = NEW(struct part);
    *part = (struct part){.process = process, .gap_told = INT64_MIN};
    process->kept_from = process->control.dropped_segment
                             ? process_time(process, process->control.dropped_ticks)
                             : INT64_MIN;
    return part;
}

/* The clock is read before the files are, so that they hold all that is older. */
static bool refresh(struct reader *reader, int64_t grace)
{
    struct recording *recording = reader->recording;
    int64_t horizon = INT64_MAX;
    reader->running = NULL;
    ARRAY_EACH(process, recording->processes)
        if ((*process)->is_running && process_now(*process) < horizon)
            horizon = process_now(*process) - (reader->follows ? grace : 0);
    for (size_t i = reader->parts.count; i < recording->processes.count; i++)
        ARRAY_PUSH(reader->parts, part_new(recording->processes.items[i]));
    bool stalled = false;
    ARRAY_EACH(part, reader->parts) {
        (*part)->is_final = !reader->follows || !(*part)->process->is_running;
        if ((*part)->has_begun && !(*part)->has_ended)
            process_learn((*part)->process);
        queue_lanes(reader, *part);
        queue_part(reader, *part);
        stalled |= !(*part)->is_final && has_record_in_progress(*part);
    }
    reader->stalls = stalled ? reader->stalls + 1 : 0;
    if (stalled && reader->stalls <= STALL_LIMIT)
        return false;
    reader->horizon = horizon;
    return true;
}

struct reader *reader_new(struct recording *recording, bool follow)
{
    struct reader *reader = NEW(struct reader);
    reader->recording = recording;
    reader->follows = follow && recording_is_live(recording);
    refresh(reader, GRACE);
    return reader;
}

static bool look_again(struct reader *reader, int64_t grace)
{
    recording_refresh(reader->recording);
    reader->follows &= recording_is_live(reader->recording);
    return refresh(reader, grace);
}

void reader_await_exits(struct reader *reader)
{
    reader->awaits_exits = true;
}

void reader_gather_plain_calls(struct reader *reader, struct plain_calls *plain)
{
    reader->plain = plain;
}

void reader_wait(struct reader *reader)
{
    usleep(WAIT_MICROSECONDS);
    look_again(reader, GRACE);
}

bool reader_catch_up(struct reader *reader)
{
    return look_again(reader, 0);
}

void reader_stop_following(struct reader *reader)
{
    reader->follows = false;
    look_again(reader, 0);
}

size_t reader_process_count(const struct reader *reader)
{
    return reader->parts.count;
}

static uint64_t bytes_read(const struct part *part)
{
    uint64_t read = part->given;
    struct lane *lane;
    MAP_EACH(lane, &part->lanes) {
        const struct cursor *cursor = &lane->stream->cursor;
        const struct chunk_header *header = cursor->chunk.header;
        if (lane->is_queued && header)
            read -= (uint64_t)(header->packed_size ? header->packed_size : header->size) *
                    (header->size - cursor_offset(cursor)) / header->size;
    }
    return part->has_ended || read > part->size ? part->size : read;
}

double reader_progress(const struct reader *reader)
{
    uint64_t read = 0, size = 0;
    ARRAY_EACH(part, reader->parts) {
        if (!(*part)->size)
            (*part)->size = chunks_size((*part)->process);
        read += bytes_read(*part);
        size += (*part)->size;
    }
    return size ? (double)read / (double)size : 0;
}

void reader_free(struct reader *reader)
{
    ARRAY_EACH(part, reader->parts) {
        map_clear(&(*part)->lanes, lane_free);
        drop_found(*part);
        free(*part);
    }
    ARRAY_FREE(reader->parts);
    ARRAY_FREE(reader->heap);
    free(reader);
}
