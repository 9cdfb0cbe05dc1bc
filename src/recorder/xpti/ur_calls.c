#include "recorder/xpti/ur_calls.h"

#include "recorder/freed.h"
#include "recorder/xpti/deferred.h"
#include "recorder/xpti/ur_version.h"

static struct callback_version version;
static bool started;
/* A bit for each call in flight, innermost lowest: whether its entry was recorded. */
static THREAD_LOCAL uint64_t recorded;
static THREAD_LOCAL struct {
    uintptr_t frame;
    uint32_t kind;
    /* Of a poll whose entry is put off, since it will likely only be counted. The arguments last
     * as long as the call, but the runtime's `xpti_call` does not. */
    const struct callback *callback;
    void *const *arguments;
    struct location *location;
} outermost;

void ur_calls_start(const void *loader, uint32_t major, uint32_t minor)
{
    if (__atomic_exchange_n(&started, true, __ATOMIC_RELAXED))
        return;
    const struct callback_version *found = ur_version_find(loader);
    if (found)
        version = *found;
    table_add_schema(&ur_schema, found ? found->name : "unknown");
    if (!found)
        table_problem("this Unified Runtime (API %u.%u) is a version that xputrace does not know; "
                      "its calls have names, times and results, but no arguments",
                      major, minor);
}

static const struct callback *callback_of(const struct xpti_call *call)
{
    return call->id < version.count && version.by_id[call->id].name ? &version.by_id[call->id]
                                                                    : NULL;
}

/* Functions without a description take the kinds after those that have one. 0 if none is left. */
static uint32_t undescribed_kind(const struct xpti_call *call)
{
    uint64_t index = (uint64_t)ur_schema.declared_functions + call->id;
    return 2 * index < RECORD_KINDS_PER_SCHEMA ? ur_schema.first_kind + 2 * index : 0;
}

static bool enter_undescribed(const struct xpti_call *call)
{
    struct {
        struct table_function function;
        char name[NAME_SIZE];
    } entry = {.function = {undescribed_kind(call), ur_schema.first_kind}};
    size_t length = strnlen(call->name, sizeof entry.name);
    memcpy(entry.name, call->name, length);
    if (!entry.function.kind ||
        !table_intern(TABLE_FUNCTION, &entry, sizeof entry.function + length)) {
        process_count_loss();
        return false;
    }
    struct record record = record_begin_entry(0);
    if (record.start)
        record_commit_entry(record, entry.function.kind);
    return record.start != NULL;
}

static void leave_with_status(uint32_t kind, uint32_t status)
{
    struct record record = record_begin_exit(sizeof status);
    if (!record.start)
        return;
    record_store(record, 0, &status, sizeof status);
    record_commit_exit(record, kind);
}

/* An adapter may throw, and the loader then returns an error without telling of the call's end.
 * That shows when a later call begins no deeper in the thread's stack. */
static void end_abandoned_call(const struct xpti_call *call)
{
    enum { UR_RESULT_ERROR_UNKNOWN = 0x7ffffffe };
    if (!record_nesting || (uintptr_t)call < outermost.frame)
        return;
    thread_undefer();
    if (recorded >> (record_nesting - 1) % 64 & 1)
        leave_with_status(outermost.kind, UR_RESULT_ERROR_UNKNOWN);
    record_nesting = 0;
    window_leave_all();
}

INLINE bool enter(const struct callback *callback, const struct xpti_call *call,
                  struct location *location)
{
    freed_site = location_record(deferred_location(location));
    bool is_recorded = callback ? callback->enter(call->arguments) : enter_undescribed(call);
    freed_site = 0;
    return is_recorded;
}

/* The poll, or a call beneath it, has something new to say after all. */
static void enter_late(void)
{
    unsigned nesting = record_nesting;
    record_nesting = 0;
    struct xpti_call call = {.name = outermost.callback->name, .arguments = outermost.arguments};
    bool is_recorded = enter(outermost.callback, &call, outermost.location);
    recorded |= (uint64_t)is_recorded << (nesting - 1) % 64;
    record_nesting = nesting;
}

static bool put_off_poll(const struct callback *callback, const struct xpti_call *call,
                         struct location *location)
{
    struct poll poll = callback->poll(call->arguments);
    if (record_nesting || !poll.event || !fold_poll_is_ready(poll))
        return false;
    outermost.callback = callback;
    outermost.arguments = call->arguments;
    outermost.location = location;
    thread_defer(enter_late);
    return true;
}

void ur_calls_begin(const struct xpti_call *call, struct location *location)
{
    const struct callback *callback = callback_of(call);
    end_abandoned_call(call);
    if (!record_nesting) {
        outermost.frame = (uintptr_t)call;
        outermost.kind = callback ? callback->kind : undescribed_kind(call);
    }
    bool is_recorded =
        !window_skips() &&
        !(UNLIKELY(callback && callback->poll) && put_off_poll(callback, call, location)) &&
        enter(callback, call, location);
    recorded = recorded << 1 | is_recorded;
    record_nesting++;
}

INLINE void leave(const struct callback *callback, const struct xpti_call *call)
{
    bool was_recorded = record_nesting && (recorded & 1);
    recorded >>= 1;
    record_nesting -= record_nesting > 0;
    if (was_recorded)
        deferred_record_stack(call->name);
    if (was_recorded && callback)
        callback->leave(call->arguments, *call->result);
    else if (was_recorded)
        leave_with_status(undescribed_kind(call), *call->result);
    else
        window_leave();
}

static void leave_poll(const struct callback *callback, const struct xpti_call *call)
{
    struct poll poll = callback->poll(call->arguments);
    if (thread_undefer() && !fold_poll_count(poll, *call->result))
        enter_late();
    bool was_recorded = recorded & 1;
    leave(callback, call);
    if (was_recorded && poll.event)
        fold_poll_start(poll, *call->result);
}

void ur_calls_end(const struct xpti_call *call)
{
    const struct callback *callback = callback_of(call);
    if (UNLIKELY(callback && callback->poll) && record_nesting == 1)
        leave_poll(callback, call);
    else
        leave(callback, call);
    if (callback && callback->keep)
        callback->keep(call->arguments, *call->result);
}
