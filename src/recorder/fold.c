#include "recorder/fold.h"

#include "base/hash.h"

void fold_start(unsigned slot, uint32_t kind, uint32_t status)
{
    struct record record = settings.folds ? record_begin(sizeof(struct record_count), RECORD_SLACK)
                                          : (struct record){0};
    if (!record.start)
        return;
    struct record_count *count = (struct record_count *)record.start;
    count->kind = kind;
    count->status = status;
    this_thread->folds[slot % THREAD_FOLD_SLOTS] = count;
    record_publish(this_thread, record, RECORD_COUNT);
}

/* Queued, submitted or running; else 0. The APIs that are polled so agree on the numbers. */
static uint32_t pending_state(struct poll poll, uint32_t status)
{
    enum { QUEUED = 3 };
    uint32_t state = 0;
    if (!status && poll.state)
        memcpy(&state, (const void *)poll.state, sizeof state);
    return state <= QUEUED ? state : 0;
}

/* A higher API's handle may be the lower one's too. */
static uint64_t key_of(struct poll poll)
{
    return hash_mix(poll.kind, poll.event);
}

static bool is_taken(const struct polled_event *place)
{
    return place->state && place->run == this_thread->polls.run;
}

/* The event's place, or else a free one. NULL where too many are polled in turn: those that have no
 * place are counted whatever their state, until it is final. */
static struct polled_event *place_of(struct poll poll)
{
    enum { WAYS = 8 };
    struct polled_event *free = NULL;
    uint64_t key = key_of(poll);
    for (unsigned i = 0; i < WAYS; i++) {
        struct polled_event *place = &this_thread->polls.events[(key + i) % THREAD_POLLED_EVENTS];
        if (is_taken(place) && place->key == key)
            return place;
        if (!is_taken(place) && !free)
            free = place;
    }
    return free;
}

/* Any other call ends the run, since it may have released an event. */
bool fold_poll_is_ready(struct poll poll)
{
    struct recorded_thread *thread = this_thread;
    if (!thread->chunk)
        return false;
    if (!record_nesting && thread->entries != thread->polls.entries) {
        thread->polls.run++;
        return false;
    }
    const struct polled_event *place = place_of(poll);
    return (!place || is_taken(place)) && fold_is_ready(poll.slot, poll.kind);
}

bool fold_poll_count(struct poll poll, uint32_t status)
{
    uint32_t state = pending_state(poll, status);
    const struct polled_event *place = place_of(poll);
    return state && (!place || place->state == state) && fold_count(poll.slot, status);
}

void fold_poll_start(struct poll poll, uint32_t status)
{
    struct recorded_thread *thread = this_thread;
    if (!thread->chunk)
        return;
    uint32_t state = pending_state(poll, status);
    if (state && !fold_is_ready(poll.slot, poll.kind))
        fold_start(poll.slot, poll.kind, status);
    struct polled_event *place = place_of(poll);
    if (place)
        *place = (struct polled_event){key_of(poll), thread->polls.run, state};
    if (!record_nesting)
        thread->polls.entries = thread->entries;
}
