#include "rules/pools.h"

#include "model/order/conflicts.h"
#include "rules/phrases.h"

enum { COPY_LIMIT = 32 };

/* Memory from before a gap has no stack that would tell. */
static bool is_pool(const struct check *check, const struct object *object)
{
    return object && ((object->is_borrowed && check->process->has_gap) ||
                      check_place(check, object->made)->is_in_pool);
}

bool pools_hold(const struct check *check, const struct conflict *conflict)
{
    return is_pool(check, conflict->later.object);
}

static bool may_be_stale(const struct access *access)
{
    return access->route == BY_VALUE && !access->is_among_pointers;
}

bool pools_are_sure_of(const struct conflict *conflict)
{
    return conflict_is_certain(conflict) ||
           (conflict_is_at_pointer(conflict) && !may_be_stale(&conflict->earlier) &&
            !may_be_stale(&conflict->later));
}

static void **stale_mark(struct unread_copies *unread, const struct conflict *clash)
{
    const struct object *kernel = clash->later_command->kernel;
    const uint64_t key[] = {kernel ? kernel->number : 0, clash->later.argument};
    return map_slot(&unread->stale, key, sizeof key);
}

static void settle(struct check *check, struct unread_copies *unread, size_t index, bool was_read)
{
    struct conflict *copy = &unread->copies.items[index];
    if (copy->later_command && was_read)
        *stale_mark(unread, copy) = unread;
    else if (copy->later_command && !*stale_mark(unread, copy))
        report_conflict(check, copy);
    conflict_drop(copy);
    memmove(copy, copy + 1, (--unread->copies.count - index) * sizeof *copy);
}

static bool starts_in(const struct access *access, const struct access *copy)
{
    return access->object == copy->object && access->region.start - copy->region.start <
                                                 region_end(&copy->region) - copy->region.start;
}

static void see_access(struct check *check, struct unread_copies *unread,
                       const struct command *command, const struct access *access)
{
    for (size_t i = unread->copies.count; i-- > 0;) {
        struct conflict *copy = &unread->copies.items[i];
        if (!starts_in(access, &copy->earlier))
            continue;
        if (access->route == BY_CALL && access->mode == ACCESS_WRITE)
            settle(check, unread, i, false);
        else if (clock_covers(command->before, copy->earlier_command))
            settle(check, unread, i, true);
    }
}

static void see_clash(struct unread_copies *unread, const struct conflict *clash)
{
    ARRAY_EACH(copy, unread->copies) {
        if (copy->earlier_command != clash->earlier_command || copy->later_command ||
            clash->later.region.start != copy->earlier.region.start)
            continue;
        conflict_hold(clash);
        conflict_drop(copy);
        *copy = *clash;
    }
}

void pools_follow(struct check *check, struct unread_copies *unread, const struct action *action)
{
    if (!action->command)
        return;
    /* A recipe's steps may read any of them. */
    while (action_does(action, VERB_RUNS) && unread->copies.count)
        settle(check, unread, 0, true);
    if (unread->copies.count) {
        ARRAY_EACH(access, action->accesses)
            see_access(check, unread, action->command, access);
        ARRAY_EACH(clash, action->conflicts)
            if (may_be_stale(&clash->later) && conflict_is_at_pointer(clash))
                see_clash(unread, clash);
    }
    const struct access *written = action_copy(action) ? action_range(action, ACCESS_WRITE) : NULL;
    if (!written || !is_pool(check, written->object) || written->object->memory.kind == MEMORY_HOST)
        return;
    /* The oldest may yet be read. */
    if (unread->copies.count == COPY_LIMIT)
        settle(check, unread, 0, true);
    ARRAY_PUSH(unread->copies,
               (struct conflict){.earlier = *written, .earlier_command = action->command});
    conflict_hold(&ARRAY_LAST(unread->copies));
}

void pools_finish(struct check *check, struct unread_copies *unread)
{
    /* A program that was cut short might still have read them, and so might calls that are left
     * out. */
    const struct process *process = check->process->process;
    bool is_over = process_ending(process) <= ENDING_CALLED_EXIT && !check->process->has_gap &&
                   !process->control.is_outside_window;
    while (unread->copies.count)
        settle(check, unread, 0, !is_over);
    ARRAY_FREE(unread->copies);
    map_clear(&unread->stale, NULL);
}
