#include "views/timeline/tracks.h"

#include "base/hash.h"
#include "model/names.h"
#include "text/escape.h"
#include "views/timeline/lanes.h"
#include "views/whereabouts.h"

enum { COMMAND_LIMIT = 120, DOMAIN_LIMIT = 80 };
/* No process of Linux has an id from here on. */
enum { FIRST_SPARE_PID = 1 << 22 };

struct group {
    struct track pattern; /* its name is NULL until the group has been described */
    struct lanes lanes;
    ARRAY(struct track *) tracks;
};

static struct track *add_track(struct tracks *tracks, struct track pattern)
{
    struct track *track = NEW(struct track);
    *track = pattern;
    track->id = ++tracks->maker->last_id;
    track->first_lane = pattern.first_lane ? pattern.first_lane : track->id;
    if ((track->parent = tracks->process)) {
        track->process = track->parent->process;
        track->pid = track->parent->pid;
    }
    struct timeline_sink *sink = tracks->maker->sink;
    if (sink->track)
        sink->track(sink, track);
    return track;
}

static void track_free(struct track *track)
{
    if (track)
        free(track->name);
    free(track);
}

void tracks_open(struct tracks *tracks, struct track_maker *maker, struct process *process)
{
    int32_t pid = process->control.pid;
    void **seen = map_slot_number(&maker->pids, pid);
    if (*seen)
        pid = FIRST_SPARE_PID + (int32_t)maker->last_id;
    *seen = process;
    struct text name = {0};
    if (process_has_whereabouts(process)) {
        text_whereabouts(&name, process);
        text_add(&name, ": ");
    }
    text_safe_cut(&name, process->control.command, COMMAND_LIMIT);
    *tracks = (struct tracks){.maker = maker};
    tracks->process = add_track(tracks, (struct track){.kind = TRACK_PROCESS,
                                                       .process = process,
                                                       .pid = pid,
                                                       .name = text_take(&name)});
}

static void group_free(void *pointer)
{
    struct group *group = pointer;
    ARRAY_EACH(track, group->tracks)
        track_free(*track);
    ARRAY_FREE(group->tracks);
    lanes_free(&group->lanes);
    free(group->pattern.name);
    free(group);
}

void tracks_free(struct tracks *tracks)
{
    map_clear(&tracks->groups, group_free);
    for (int kind = 0; kind < MEMORY_KINDS; kind++)
        track_free(tracks->memory[kind]);
    track_free(tracks->process);
}

static struct group *group_of(struct tracks *tracks, enum track_kind kind, uint64_t owner,
                              uint64_t number)
{
    const uint64_t key[] = {kind, owner, number};
    struct group **group = (struct group **)map_slot(&tracks->groups, key, sizeof key);
    if (!*group) {
        *group = NEW(struct group);
        (*group)->pattern.kind = kind;
    }
    return *group;
}

static const struct track *lane_of(struct tracks *tracks, struct group *group, size_t lane)
{
    while (group->tracks.count <= lane) {
        struct track pattern = group->pattern;
        pattern.name = memory_string(pattern.name);
        ARRAY_PUSH(group->tracks, add_track(tracks, pattern));
        group->pattern.first_lane = group->tracks.items[0]->id;
    }
    return group->tracks.items[lane];
}

static void text_thread(struct text *text, const struct process *process, int32_t tid)
{
    text_format(text, tid == process->control.pid ? "main thread" : "thread %d", tid);
}

const struct track *tracks_for_thread(struct tracks *tracks, const struct thread *thread)
{
    struct group *group = group_of(tracks, TRACK_THREAD, 0, thread->number);
    if (!group->pattern.name) {
        struct text name = {0};
        text_thread(&name, thread->process, thread->tid);
        group->pattern.name = text_take(&name);
        group->pattern.tid = thread->tid;
    }
    return lane_of(tracks, group, 0);
}

const struct track *tracks_for_memory(struct tracks *tracks, enum memory_kind kind)
{
    if (!tracks->memory[kind])
        tracks->memory[kind] = add_track(
            tracks, (struct track){.kind = TRACK_MEMORY,
                                   .memory = kind,
                                   .name = memory_format("%s memory", memory_kind_names[kind])});
    return tracks->memory[kind];
}

void text_queue(struct text *text, struct object *queue)
{
    text_add(text, queue->space->schema->api);
    text_char(text, ' ');
    text_object(text, queue);
}

const struct track *tracks_for_execution(struct tracks *tracks, const struct execution *execution)
{
    struct object *queue = execution->queue;
    struct group *group = group_of(tracks, TRACK_QUEUE, queue ? (uintptr_t)queue->space : 0,
                                   queue ? hash_mix((uintptr_t)queue->noun, queue->number) : 0);
    if (!group->pattern.name) {
        struct text name = {0};
        if (queue)
            text_queue(&name, queue);
        else
            text_add(&name, "device");
        group->pattern.name = text_take(&name);
    }
    return lane_of(tracks, group, lanes_take(&group->lanes, execution->begin, execution->end));
}

/* Ranges nest only within one thread and one domain. */
const struct track *tracks_for_label(struct tracks *tracks, const struct label *label, int64_t end)
{
    struct group *group = group_of(tracks, TRACK_RANGES, label->is_nested ? label->thread + 1 : 0,
                                   hash_bytes(0, label->domain, strlen(label->domain)));
    if (!group->pattern.name) {
        struct text name = {0};
        text_safe_cut(&name, label->domain, DOMAIN_LIMIT);
        text_add(&name, *label->domain ? " ranges" : "ranges");
        if (label->is_nested) {
            text_add(&name, " of ");
            text_thread(&name, label->process, group->pattern.tid = label->tid);
        }
        group->pattern.name = text_take(&name);
    }
    return lane_of(tracks, group,
                   label->is_nested ? 0 : lanes_take(&group->lanes, label->begin, end));
}
