/* Decodes the timed records at a cursor: entries, exits and notes. Private to the reader. */
#ifndef FORMAT_TIMED_H
#define FORMAT_TIMED_H

#include "format/call.h"
#include "format/cursor.h"

typedef ARRAY(const struct record_count *) count_list;

/* A timed record, with the annotations that came before it. */
struct timed {
    const struct function *function;
    bool is_exit;
    int64_t time;
    uint32_t stack, site;
    struct span bytes;
};

/* Stands for a RECORD_WINDOW. */
extern const struct function timed_gap;

/* For a kind that process_function does not know. NULL if the record is to be passed over. */
__attribute__((cold)) const struct function *timed_rare_function(struct process *process,
                                                                 uint32_t kind);
/* Reads on, also into later chunks, to the exit of the call that is open before `timed`. False if
 * it is not there. */
bool timed_seek_exit(struct process *process, struct cursor *cursor, struct timed *timed);

/* False for a record that is too short for what it claims to be. */
__attribute__((always_inline)) static inline bool timed_decode(struct process *process,
                                                               struct cursor *cursor,
                                                               const uint32_t *words,
                                                               struct timed *timed)
{
    uint32_t kind = words[0] >> RECORD_KIND_SHIFT, size = record_size(words[0]) - RECORD_TIMED_HEAD;
    uint64_t ticks = cursor->base_ticks + words[1];
    timed->bytes.data = (const uint8_t *)words + RECORD_TIMED_HEAD;
    if (words[1] == RECORD_WIDE_TIME) {
        if (size < sizeof ticks)
            return false;
        size -= sizeof ticks;
        memcpy(&ticks, timed->bytes.data + size, sizeof ticks);
        cursor->base_ticks = ticks;
    }
    timed->bytes.size = size;
    timed->time = process_time(process, ticks);
    timed->is_exit = (kind & 1) && kind != RECORD_WINDOW;
    if (!(timed->function = process_function(process, kind)))
        timed->function = timed_rare_function(process, kind);
    return !timed->function || !(timed->is_exit ? size && size < timed->function->exit_size
                                                : size < timed->function->entry_size);
}

/* Reads on to the next timed record of the run. Annotations gather in `timed` until then, and
 * counts in `counts` unless that is NULL. */
__attribute__((always_inline)) static inline bool
timed_read(struct process *process, struct cursor *cursor, struct timed *timed, count_list *counts)
{
    for (uint32_t head, size; (size = record_size(head = cursor_head(cursor)));) {
        const uint32_t *words = (const uint32_t *)cursor->at;
        uint32_t kind = head >> RECORD_KIND_SHIFT;
        bool is_timed = kind >= RECORD_FIRST_TIMED || kind == RECORD_WINDOW;
        if (size < 2 * RECORD_WORD || size > cursor->end - cursor->at ||
            (is_timed && !timed_decode(process, cursor, words, timed))) {
            process_note_damage(process, "a record is damaged; the rest of its chunk is left out");
            cursor->at = cursor->end;
            cursor->next_block = cursor->chunk.size;
            break;
        }
        cursor->at += size;
        if (is_timed && timed->function)
            return true;
        if (kind == RECORD_STACK)
            timed->stack = words[1];
        else if (kind == RECORD_SITE)
            timed->site = words[1];
        else if (kind == RECORD_COUNT && size >= sizeof(struct record_count) && counts)
            ARRAY_PUSH(*counts, (const struct record_count *)words);
    }
    timed->function = NULL;
    return false;
}

/* Of the timed record that was read last. */
static inline uint32_t timed_head(const struct timed *timed)
{
    return *(const uint32_t *)(timed->bytes.data - RECORD_TIMED_HEAD);
}

/* The record at the cursor, if it is the exit of the entry with this head and needs no more
 * thought: it has no annotation, no wide time and no damage. Else NULL. */
static inline const uint32_t *timed_usual_exit(const struct cursor *cursor, uint32_t entry_head,
                                               const struct function *function)
{
    const uint32_t *words = (const uint32_t *)cursor->at;
    uint32_t head = cursor_head(cursor), size = record_size(head);
    return head >> RECORD_KIND_SHIFT == (entry_head >> RECORD_KIND_SHIFT) + 1 &&
                   (size == RECORD_TIMED_HEAD || size >= RECORD_TIMED_HEAD + function->exit_size) &&
                   size <= cursor->end - cursor->at && words[1] != RECORD_WIDE_TIME
               ? words
               : NULL;
}

#endif
