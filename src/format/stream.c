#include "format/stream.h"

#include "format/value.h"

struct stream *stream_new(struct process *process, const struct chunk_header *first)
{
    struct stream *stream = NEW(struct stream);
    stream->thread =
        (struct thread){.process = process, .number = first->thread, .tid = first->tid};
    return stream;
}

void stream_free(struct stream *stream)
{
    ARRAY_EACH(open, stream->calls) {
        free((*open)->entry_copy);
        free((*open)->exit_copy);
        free(*open);
    }
    ARRAY_EACH(chunk, stream->waiting)
        chunk_unmap(chunk);
    cursor_free(&stream->cursor);
    ARRAY_FREE(stream->calls);
    ARRAY_FREE(stream->waiting);
    ARRAY_FREE(stream->counts);
    free(stream->thread.model);
    free(stream);
}

void stream_add_chunk(struct stream *stream, struct chunk chunk)
{
    ARRAY_PUSH(stream->waiting, chunk);
}

static void take_counts(struct stream *stream)
{
    ARRAY_EACH(count, stream->counts)
        process_add_folded(stream->thread.process, *count);
    stream->counts.count = 0;
}

void stream_close(struct stream *stream)
{
    take_counts(stream);
    stream->is_closed = true;
    stream->abandoning = stream->depth;
    stream->next = (struct timed){.time = stream->next.time};
}

__attribute__((always_inline)) static inline bool read_next(struct stream *stream)
{
    return timed_read(stream->thread.process, &stream->cursor, &stream->next, &stream->counts);
}

static void keep_copy(struct span *span, void **copy)
{
    if (span->data && !*copy)
        span->data = *copy = memory_copy(span->data, span->size);
}

static void leave_run(struct stream *stream)
{
    for (unsigned i = 0; i < stream->depth; i++) {
        struct open_call *open = stream->calls.items[i];
        keep_copy(&open->call.entry, &open->entry_copy);
        keep_copy(&open->call.exit, &open->exit_copy);
    }
    take_counts(stream);
}

static void leave_chunk(struct stream *stream)
{
    const struct chunk_header *header = stream->cursor.chunk.header;
    if (header->used && header->used != cursor_offset(&stream->cursor))
        process_note_damage(stream->thread.process, "a chunk has lost records");
    leave_run(stream);
    stream->is_over = !header->next_segment && !stream->waiting.count;
    stream->awaited_segment = header->next_segment;
    cursor_free(&stream->cursor);
}

static void enter_chunk(struct stream *stream)
{
    struct chunk chunk = stream->waiting.items[0];
    memmove(stream->waiting.items, stream->waiting.items + 1,
            --stream->waiting.count * sizeof chunk);
    if ((chunk.header->flags & CHUNK_AFTER_GAP) || chunk.header->sequence != stream->next_chunk) {
        stream->abandoning = stream->depth;
        stream->next = (struct timed){.time = stream->next.time};
    }
    if (chunk.header->sequence != stream->next_chunk &&
        stream->thread.process->control.dropped_segment)
        stream->dropped_depth = chunk.header->depth;
    stream->cursor = cursor_at_start(chunk);
    stream->cursor.takes_slices = stream->is_crowded;
    stream->next_chunk = chunk.header->sequence + 1;
    stream->sequence = chunk.header->first_call;
    stream->is_over = false;
    stream->awaited_segment = 0;
}

/* An exit ends the innermost open call of its function. One that has none is dropped: its entry
 * was lost or dropped, or made before a fork. */
static void match_exit(struct stream *stream)
{
    for (unsigned i = stream->depth; i-- > 0;) {
        if (stream->calls.items[i]->call.function == stream->next.function) {
            stream->abandoning = stream->depth - 1 - i;
            return;
        }
    }
    stream->dropped_depth -= stream->dropped_depth > 0;
    stream->next = (struct timed){.time = stream->next.time};
}

bool stream_find_next(struct stream *stream)
{
    struct cursor *cursor = &stream->cursor;
    while (!stream->next.function && !stream->abandoning) {
        if (stream->is_closed)
            return false;
        if (!cursor->chunk.header) {
            if (!stream->waiting.count)
                return false;
            enter_chunk(stream);
        } else if (read_next(stream)) {
            if (stream->next.is_exit)
                match_exit(stream);
        } else if (cursor_has_block(cursor)) {
            leave_run(stream);
            cursor_enter_block(cursor, stream->thread.process);
        } else if (!chunk_is_finished(&cursor->chunk) && !stream->waiting.count) {
            stream->is_in_progress = cursor_head(cursor) != 0;
            return false;
        } else if (!record_size(cursor_head(cursor))) { /* a last record may have come meanwhile */
            leave_chunk(stream);
        }
    }
    stream->is_in_progress = false;
    return true;
}

static inline void set_exit(struct call *call, const struct timed *exit)
{
    const struct function *function = call->function;
    call->has_returned = true;
    call->end = exit->time > call->begin ? exit->time : call->begin;
    call->exit = exit->bytes;
    if (exit->stack)
        call->stack = exit->stack;
    if (!function->status) {
        call->failed =
            function->result.type->kind == TYPE_POINTER && !call_number(call, &function->result);
    } else if (exit->bytes.size) {
        memcpy(&call->status, exit->bytes.data, sizeof call->status);
        call->failed = call->status != 0;
    }
}

/* For a call that has others nested in it, or that ends in a later run. Returns whether its thread
 * went on to a chunk that could not be read. */
__attribute__((noinline)) static bool look_ahead(struct stream *stream, struct open_call *open)
{
    struct cursor cursor = cursor_copy(&stream->cursor);
    struct timed timed = stream->next;
    if (timed_seek_exit(stream->thread.process, &cursor, &timed) &&
        timed.function == open->call.function)
        set_exit(&open->call, &timed);
    if (!cursor.borrows_block)
        keep_copy(&open->call.exit, &open->exit_copy);
    bool went_on = !open->call.has_returned && cursor.chunk.header->next_segment;
    cursor_free(&cursor);
    return went_on;
}

bool stream_next_is_running(const struct stream *stream)
{
    const struct timed *next = &stream->next;
    if (stream->abandoning || next->is_exit || next->function->is_note ||
        timed_usual_exit(&stream->cursor, timed_head(next), next->function))
        return false;
    struct cursor cursor = cursor_copy(&stream->cursor);
    bool has_returned = timed_seek_exit(stream->thread.process, &cursor, &(struct timed){0});
    cursor_free(&cursor);
    return !has_returned;
}

static bool is_beneath(const struct schema *own, const struct call *parent)
{
    const struct schema *outer = parent->function->schema;
    if (outer->layer != own->layer)
        return outer->layer > own->layer;
    /* A callback's calls are the program's, if the call that ran the callback was. One native API
     * may be built on another. */
    return parent->is_beneath || outer != own;
}

__attribute__((always_inline)) static inline struct open_call *open_call(struct stream *stream)
{
    if (stream->depth == stream->calls.count)
        ARRAY_PUSH(stream->calls, NEW(struct open_call));
    struct open_call *open = stream->calls.items[stream->depth];
    if (open->entry_copy || open->exit_copy) {
        free(open->entry_copy);
        free(open->exit_copy);
        open->entry_copy = open->exit_copy = NULL;
    }
    struct call *parent = stream->depth ? &stream->calls.items[stream->depth - 1]->call : NULL;
    const struct timed *entry = &stream->next;
    /* One by one, since the compiler would first clear it all with a slow string instruction. */
    struct call *call = &open->call;
    call->function = entry->function;
    call->thread = &stream->thread;
    call->parent = parent;
    call->sequence = stream->sequence;
    call->depth = stream->depth;
    call->is_beneath = parent && is_beneath(entry->function->schema, parent);
    call->has_returned = call->is_left_out = call->failed = false;
    call->status = 0;
    call->begin = entry->time;
    call->end = 0;
    call->stack = entry->stack;
    call->site = entry->site;
    call->entry = entry->bytes;
    call->exit = (struct span){0};
    call->model = NULL;
    stream->next = (struct timed){.time = entry->time};
    return open;
}

/* Beneath a call that was dropped, the runtime's own calls would look like the program's. */
static inline bool is_skipped(const struct stream *stream, const struct call *call, bool went_on)
{
    int64_t kept_from = stream->thread.process->kept_from;
    if (call->begin >= kept_from && !stream->dropped_depth && !call->parent)
        return false;
    return stream->dropped_depth ||
           (call->parent && ((const struct open_call *)call->parent)->is_skipped) ||
           (call->begin < kept_from && (call->has_returned ? call->end < kept_from : went_on));
}

/* Within the run, so the last event's bytes stay. It saves a round through stream_find_next. */
__attribute__((always_inline)) static inline void read_on(struct stream *stream)
{
    if (read_next(stream) && stream->next.is_exit)
        match_exit(stream);
}

__attribute__((noinline)) static struct event take_note(struct stream *stream)
{
    struct process *process = stream->thread.process;
    if (stream->next.function == &timed_gap) {
        stream->next.function = NULL;
        return (struct event){EVENT_GAP, .process = process};
    }
    struct call *call = &open_call(stream)->call;
    call->end = call->begin;
    call->has_returned = true;
    /* The marks that a program sets itself are no sign of a GPU. */
    process->has_notes |= call->function->schema->layer > 0;
    read_on(stream);
    return (struct event){is_skipped(stream, call, false) ? EVENT_IDLE : EVENT_WHOLE, .call = call};
}

static inline struct event take_exit(struct stream *stream)
{
    struct open_call *open = stream->calls.items[--stream->depth];
    if (stream->abandoning) {
        stream->abandoning--;
    } else {
        if (!open->call.has_returned)
            set_exit(&open->call, &stream->next);
        stream->next = (struct timed){.time = stream->next.time};
    }
    return (struct event){open->is_skipped ? EVENT_IDLE : EVENT_EXIT, .call = &open->call};
}

__attribute__((noinline)) static struct event take_entry(struct stream *stream)
{
    struct process *process = stream->thread.process;
    if (stream->depth == CALL_DEPTH_LIMIT) {
        process_note_damage(process, "its calls nest more than 64 deep");
        stream->abandoning = stream->depth;
        return take_exit(stream);
    }
    if (stream->next.function->is_note)
        return take_note(stream);
    struct open_call *open = open_call(stream);
    struct call *call = &open->call;
    stream->depth++;
    stream->sequence++;
    read_next(stream);
    bool is_leaf = stream->next.function == call->function && stream->next.is_exit;
    if (is_leaf)
        set_exit(call, &stream->next);
    open->is_skipped = is_skipped(stream, call, !is_leaf && look_ahead(stream, open));
    if (!is_leaf && stream->next.function && stream->next.is_exit)
        match_exit(stream);
    ++*(open->is_skipped ? &process->calls_skipped : &process->calls);
    return (struct event){open->is_skipped ? EVENT_IDLE : EVENT_ENTRY, .call = call};
}

/* Passes the entry at the cursor if it is the last one over again but for its values. */
static inline bool pass_same_entry(struct cursor *cursor, uint32_t head, uint32_t *ticks)
{
    if (cursor_head(cursor) != head || record_size(head) > cursor->end - cursor->at ||
        (*ticks = ((const uint32_t *)cursor->at)[1]) == RECORD_WIDE_TIME)
        return false;
    cursor->at += record_size(head);
    return true;
}

/* The entry in `next` has been read, and may begin a loop of calls of that function. */
static bool take_plain_run(struct stream *stream, struct plain_calls *restrict plain, int64_t limit)
{
    const struct process *process = stream->thread.process;
    const struct function *function = stream->next.function;
    const struct call *parent =
        stream->depth ? &stream->calls.items[stream->depth - 1]->call : NULL;
    const uint32_t head = timed_head(&stream->next);
    struct cursor cursor = stream->cursor;
    struct plain_call call = {function, stream->next.time,
                              .is_beneath = parent && is_beneath(function->schema, parent)};
    size_t count = plain->count;
    for (const uint32_t *exit; (exit = timed_usual_exit(&cursor, head, function));) {
        uint32_t size = record_size(exit[0]), ticks;
        call.end = process_time(process, cursor.base_ticks + exit[1]);
        call.end = call.end > call.begin ? call.end : call.begin;
        call.failed = size > RECORD_TIMED_HEAD && exit[2];
        plain->calls[count++] = call;
        stream->cursor.at = cursor.at += size;
        if (count == PLAIN_CALL_LIMIT || !pass_same_entry(&cursor, head, &ticks) ||
            (call.begin = process_time(process, cursor.base_ticks + ticks)) > limit)
            break;
    }
    if (count == plain->count)
        return false;
    stream->sequence += count - plain->count;
    stream->thread.process->calls += count - plain->count;
    stream->next = (struct timed){.time = plain->calls[count - 1].end};
    plain->count = count;
    return true;
}

bool stream_take_plain(struct stream *stream, struct plain_calls *plain, int64_t limit)
{
    if (!stream_may_be_plain(stream, plain) || stream->thread.process->control.dropped_segment ||
        !take_plain_run(stream, plain, limit))
        return false;
    while (plain->count < PLAIN_CALL_LIMIT && stream_ready(stream) && stream->next.time <= limit &&
           stream_may_be_plain(stream, plain) && take_plain_run(stream, plain, limit))
        continue;
    return true;
}

/* NULL unless the next entry's exit follows it at once, and no later than `limit`. */
static inline struct call *take_whole(struct stream *stream, int64_t limit)
{
    struct process *process = stream->thread.process;
    struct cursor *cursor = &stream->cursor;
    const struct function *function = stream->next.function;
    if (function->is_note || stream->depth == CALL_DEPTH_LIMIT || process->control.dropped_segment)
        return NULL;
    const uint32_t *words = timed_usual_exit(cursor, timed_head(&stream->next), function);
    if (!words)
        return NULL;
    struct timed exit = {
        .time = process_time(process, cursor->base_ticks + words[1]),
        .bytes = {cursor->at + RECORD_TIMED_HEAD, record_size(words[0]) - RECORD_TIMED_HEAD}};
    if (exit.time > limit)
        return NULL;
    struct call *call = &open_call(stream)->call;
    set_exit(call, &exit);
    cursor->at += record_size(words[0]);
    stream->next.time = exit.time;
    stream->sequence++;
    process->calls++;
    read_on(stream);
    return call;
}

struct event stream_take(struct stream *stream, int64_t limit)
{
    if (stream->abandoning || stream->next.is_exit)
        return take_exit(stream);
    struct call *call = take_whole(stream, limit);
    return call ? (struct event){EVENT_WHOLE, .call = call} : take_entry(stream);
}
