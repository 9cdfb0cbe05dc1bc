#include "format/timed.h"

const struct function timed_gap = {.is_note = true};

const struct function *timed_rare_function(struct process *process, uint32_t kind)
{
    if (kind == RECORD_WINDOW)
        return &timed_gap;
    if (process->is_running)
        process_learn(process);
    const struct function *function = process_function(process, kind);
    if (!function)
        process_note_damage(process, "it has records of a function that its table does not name");
    return function;
}

/* Goes on to the thread's next run of records, for a look ahead. */
static bool peek_next_run(struct process *process, struct cursor *cursor)
{
    if (cursor_has_block(cursor)) {
        cursor_enter_block(cursor, process);
        return true;
    }
    const struct chunk_header *header = cursor->chunk.header;
    if (!chunk_is_finished(&cursor->chunk) || header->used != cursor_offset(cursor))
        return false;
    struct chunk next =
        chunk_map(process, (struct chunk_place){header->next_segment, header->next_offset});
    if (!next.header || next.header->thread != header->thread ||
        next.header->sequence != header->sequence + 1 || (next.header->flags & CHUNK_AFTER_GAP)) {
        chunk_unmap(&next);
        return false;
    }
    cursor_free(cursor);
    *cursor = cursor_at_start(next);
    return true;
}

bool timed_seek_exit(struct process *process, struct cursor *cursor, struct timed *timed)
{
    for (unsigned depth = 0; depth < CALL_DEPTH_LIMIT;) {
        if (timed->function && timed->is_exit && depth-- == 0)
            return true;
        if (timed->function) {
            depth += !timed->is_exit && !timed->function->is_note;
            timed->stack = 0;
        }
        if (!timed_read(process, cursor, timed, NULL) && !peek_next_run(process, cursor))
            break;
    }
    return false;
}
