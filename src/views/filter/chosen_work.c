#include "views/filter/chosen_work.h"

/* At so many, a thread forgets the older half, which no view would time any more. */
enum { SEQUENCE_LIMIT = 1 << 19 };

typedef ARRAY(uint64_t) sequence_list; /* rising */

static bool is_part_of_chosen_call(const struct call *call)
{
    const struct action *action = call->model;
    return (!call->is_left_out && !action->space->is_hidden) ||
           (call->is_beneath && is_part_of_chosen_call(call->parent));
}

void chosen_work_see(struct chosen_work *work, const struct call *call)
{
    if (!is_part_of_chosen_call(call))
        return;
    void **slot = map_slot_number(&work->processes, (uintptr_t)call->thread->process);
    slot = map_slot_number(*slot ? *slot : (*slot = NEW(struct map)), call->thread->number);
    sequence_list *list = *slot ? *slot : (*slot = NEW(sequence_list));
    if (list->count == SEQUENCE_LIMIT) {
        list->count /= 2;
        memcpy(list->items, list->items + list->count, list->count * sizeof *list->items);
    }
    ARRAY_PUSH(*list, call->sequence);
}

static int compare_sequences(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool chosen_work_is_timed_by(const struct chosen_work *work, const struct call *note)
{
    const struct effect *times = function_effect(note->function, VERB_TIMES);
    uint64_t sequence, thread = note->thread->number;
    operand_number(note, times->operands[KEY_THREAD], &thread);
    const struct map *threads = map_get_number(&work->processes, (uintptr_t)note->thread->process);
    const sequence_list *list = threads ? map_get_number(threads, thread) : NULL;
    return list && operand_number(note, times->subject, &sequence) &&
           bsearch(&sequence, list->items, list->count, sizeof sequence, compare_sequences);
}

static void list_free(void *list)
{
    ARRAY_FREE(*(sequence_list *)list);
    free(list);
}

void chosen_work_process_end(struct chosen_work *work, const struct process *process)
{
    uint64_t key = (uintptr_t)process;
    struct map *threads = map_get_number(&work->processes, key);
    if (!threads)
        return;
    map_clear(threads, list_free);
    map_remove(&work->processes, &key, sizeof key);
    free(threads);
}
