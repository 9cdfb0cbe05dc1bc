#include "recorder/xpti/events.h"

#include "base/hash.h"
#include "recorder/record.h"
#include "recorder/table.h"

enum { EVENT_COUNT = 16384, SPARED_TURNS = 16, KEPT = UINT8_MAX };

static struct xpti_payload no_payload = {.line = XPTI_NO_LINE, .column = XPTI_NO_LINE};
static struct event call_from_nowhere = {.shared.payload = &no_payload};
static struct event events[EVENT_COUNT];
/* All threads write it, so it has a cache line to itself. */
static struct {
    _Alignas(64) uint64_t id;
} latest;

static struct set locations;
static struct arena arena;

/* Some names end in an address, "Event[0x55d0]", which would make every one a new location. */
static size_t name_length(const char *name)
{
    size_t length = name ? strlen(name) : 0;
    const char *suffix = length && name[length - 1] == ']' ? strrchr(name, '[') : NULL;
    return suffix && suffix[1] == '0' ? (size_t)(suffix - name) : length;
}

static const char *copy(const char *text, size_t length)
{
    char *kept = length ? arena_allocate(&arena, length + 1) : NULL;
    return kept ? memcpy(kept, text, length) : NULL;
}

static struct location *add_location(const struct xpti_payload *payload, uint64_t hash)
{
    struct guard guard;
    process_lock(&guard);
    struct location *location = (struct location *)set_find(&locations, hash);
    if (!location && (location = arena_allocate(&arena, sizeof *location))) {
        location->payload = *payload;
        location->payload.name = copy(payload->name, name_length(payload->name));
        location->payload.file = copy(payload->file, payload->file ? strlen(payload->file) : 0);
        location->payload.stack_trace = NULL;
        location->call_event =
            (struct event){.shared.payload = &location->payload, .location = location};
        set_add(&locations, hash, (uint64_t)location);
    }
    process_unlock(&guard);
    return location;
}

static bool has_place(const struct xpti_payload *payload)
{
    return payload && payload->line && payload->line != XPTI_NO_LINE && process;
}

struct location *location_find(const struct xpti_payload *payload)
{
    if (!has_place(payload))
        return NULL;
    uint64_t hash = hash_bytes((uint64_t)payload->line << 32 | payload->column, payload->name,
                               name_length(payload->name));
    hash = hash_bytes(hash, payload->file, payload->file ? strlen(payload->file) : 0);
    struct location *location = (struct location *)set_find(&locations, hash);
    return location ? location : add_location(payload, hash);
}

/* Several calls in a row come from one place. */
struct location *location_of_call(const struct xpti_payload *payload)
{
    static THREAD_LOCAL struct {
        const char *name, *file;
        struct location *location;
    } last;
    if (!has_place(payload))
        return NULL;
    struct location *location = last.location;
    if (location && last.name == payload->name && last.file == payload->file &&
        location->payload.line == payload->line && location->payload.column == payload->column)
        return location;
    last.name = payload->name;
    last.file = payload->file;
    return last.location = location_find(payload);
}

uint32_t location_record(struct location *location)
{
    if (!location)
        return 0;
    /* Acquire, paired with the release below. A forked child has a table of its own. */
    if (__atomic_load_n(&location->site_owner, __ATOMIC_ACQUIRE) != process->identity ||
        !process->identity) {
        struct table_site site = {table_string(location->payload.name),
                                  table_string(location->payload.file), location->payload.line,
                                  location->payload.column};
        __atomic_store_n(&location->site, table_intern(TABLE_SITE, &site, sizeof site),
                         __ATOMIC_RELAXED);
        __atomic_store_n(&location->site_owner, process->identity, __ATOMIC_RELEASE);
    }
    uint32_t number = __atomic_load_n(&location->site, __ATOMIC_RELAXED);
    record_site(number);
    return number;
}

static uint8_t spared_turns(const struct event *event)
{
    return __atomic_load_n(&event->spared_turns, __ATOMIC_RELAXED);
}

static void set_spared_turns(struct event *event, uint8_t turns)
{
    __atomic_store_n(&event->spared_turns, turns, __ATOMIC_RELAXED);
}

/* A runtime that still holds the event which this takes over reads a later number from it, and is
 * none the worse. If all are kept, one is taken all the same. */
struct event *event_new(struct location *location)
{
    for (unsigned tries = 0;; tries++) {
        uint64_t id = __atomic_add_fetch(&latest.id, 1, __ATOMIC_RELAXED);
        struct event *event = &events[id % EVENT_COUNT];
        /* The events are too many to stay in a cache. */
        __builtin_prefetch(&events[(id + 1) % EVENT_COUNT].shared, 1);
        __builtin_prefetch(&events[(id + 1) % EVENT_COUNT].shared.payload, 1);
        __builtin_prefetch(&events[(id + 1) % EVENT_COUNT].spared_turns, 1);
        uint8_t turns = spared_turns(event);
        if (!turns || tries > (SPARED_TURNS + 1) * EVENT_COUNT) {
            event->shared.unique_id = event->shared.instance_id = id;
            event->shared.payload = location ? &location->payload : &no_payload;
            event->location = location;
            event->queue_id = 0;
            return event;
        }
        if (turns != KEPT)
            set_spared_turns(event, turns - 1);
    }
}

struct event *event_of_call(struct location *location)
{
    return location ? &location->call_event : &call_from_nowhere;
}

void event_keep(struct event *event)
{
    set_spared_turns(event, KEPT);
}

void event_release(struct event *event)
{
    set_spared_turns(event, 0);
}

void event_spare(uint64_t unique_id)
{
    struct event *event = &events[unique_id % EVENT_COUNT];
    if (spared_turns(event) != KEPT)
        set_spared_turns(event, SPARED_TURNS);
}
