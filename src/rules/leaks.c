#include "rules/leaks.h"

#include "rules/phrases.h"

/* Under a higher API, one leaked object keeps many that the runtime made for it. Only the first
 * rank that has any is the program's doing. */
enum rank { RANK_BUFFER, RANK_OWN, RANK_EVENT, RANK_CACHED, RANKS };

struct search {
    const struct check *check;
    bool skips_scoped;
    ARRAY(struct object *) leaks;
};

static enum rank rank_of(const struct object *object)
{
    if (object_is(object, ROLE_MEMORY))
        return RANK_BUFFER;
    if (object_is(object, ROLE_EVENT))
        return RANK_EVENT;
    return object_is(object, ROLE_CONTEXT) || object_is(object, ROLE_PROGRAM) ||
                   object_is(object, ROLE_KERNEL)
               ? RANK_CACHED
               : RANK_OWN;
}

static bool is_leak(const struct object *object, bool skips_scoped)
{
    if (object->is_released || object->own_references <= 0 || object->type->uncounted ||
        object->is_borrowed || object->is_runtimes || (object->type->scoped && skips_scoped))
        return false;
    /* A native handle that the program asked for comes with a reference, which is then its own.
     * Not so the queue of a host task, which SYCL retains all the same. */
    if (object->is_beneath)
        return object->retained.stack && !object_is(object, ROLE_QUEUE);
    /* SYCL does not give back its references to a context or queue that it was handed. */
    return !object->is_shared || object->type->scoped ||
           (!object_is(object, ROLE_CONTEXT) && !object_is(object, ROLE_QUEUE));
}

/* The last release of a context frees all in it. A runtime does that at exit for any program. */
static bool went_with_context(const struct check *check, const struct object *object)
{
    const struct function *function = object->released.function;
    /* After a gap, the context that was destroyed may have been this one's. */
    if (function && function_does(function, VERB_CLEARS))
        return true;
    if (!function || !function_does(function, VERB_ABANDONS))
        return false;
    const struct place *place = check_place(check, object->released);
    bool is_exiting = false;
    ARRAY_EACH(frame, place->frames)
        is_exiting |=
            frame->owner == FRAME_SYSTEM && frame->function && strcmp(frame->function, "exit") == 0;
    /* A library, or a stripped program, may have a runtime inside that no name shows. */
    return is_exiting ? place->caller == FRAME_USER && place->caller_frame->function
                      : place->caller != FRAME_RUNTIME;
}

static void consider(struct object *object, void *context)
{
    struct search *search = context;
    if (is_leak(object, search->skips_scoped) && !went_with_context(search->check, object))
        ARRAY_PUSH(search->leaks, object);
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE((*(struct object *const *)a)->made.time,
                   (*(struct object *const *)b)->made.time);
}

/* Once its scheduler thread has been at work, SYCL sometimes never lets go of a queue or two. */
static bool is_held_by_runtime(const struct check *check, const struct space *space,
                               const struct search *search)
{
    size_t queues = 0;
    ARRAY_EACH(object, search->leaks)
        queues += object_is(*object, ROLE_QUEUE);
    if (!queues || queues > 2 || !space_is_driven(space) || !space->background_wait.function)
        return false;
    const struct place *place = check_place(check, space->background_wait);
    return place->is_all_runtime || !place->has_stack;
}

static enum rank last_rank_shown(const struct space *space, const struct search *search)
{
    enum rank last = RANKS;
    ARRAY_EACH(object, search->leaks)
        if ((*object)->type->scoped && space_is_driven(space) && rank_of(*object) < last)
            last = rank_of(*object);
    return last;
}

static uint64_t unseen_frees_at_most(const struct space *space)
{
    uint64_t count = space->late_questions;
    ARRAY_EACH(folded, space->process->process->folded)
        if (folded->function->schema == space->schema &&
            is_late_question(folded->function, folded->status))
            count += folded->count;
    return count;
}

static void report_space(struct check *check, struct space *space,
                         void (*report)(struct check *, struct object *))
{
    struct search search = {.check = check,
                            .skips_scoped =
                                process_ending(check->process->process) == ENDING_CALLED_EXIT};
    space_each(space, consider, &search);
    if (search.leaks.count <= unseen_frees_at_most(space))
        search.leaks.count = 0;
    ARRAY_SORT(search.leaks, compare_times);
    enum rank last_rank = last_rank_shown(space, &search);
    bool is_held = is_held_by_runtime(check, space, &search);
    ARRAY_EACH(object, search.leaks)
        if (object_is(*object, ROLE_MEMORY) || (rank_of(*object) <= last_rank && !is_held))
            report(check, *object);
    ARRAY_FREE(search.leaks);
}

void leaks_each(struct check *check, void (*report)(struct check *, struct object *))
{
    /* They may have been freed since the window closed. */
    if (check->process->process->control.is_outside_window)
        return;
    ARRAY_EACH(space, check->process->spaces)
        if (!(*space)->is_hidden)
            report_space(check, *space, report);
}

struct report leak_report(const struct object *object)
{
    return (struct report){.origin = object->is_beneath ? object->retained : object->made,
                           .is_for_user = object->is_beneath};
}

void leak_finish(struct check *check, struct finding *finding, struct object *object,
                 struct text *message)
{
    if (object->is_beneath) {
        text_add(message, "; a native handle comes with a reference");
    } else if (object->retained.function && !space_is_driven(object->space)) {
        text_format(message, "; %d reference%s left", object->own_references,
                    object->own_references == 1 ? " is" : "s are");
        finding_relate(check, finding, "retained", object->retained, NULL);
    }
    finding_say(finding, message);
}
