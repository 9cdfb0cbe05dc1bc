/* The tracks of one process, made when they are first needed. Private to this folder. */
#ifndef VIEWS_TIMELINE_TRACKS_H
#define VIEWS_TIMELINE_TRACKS_H

#include "views/timeline/timeline.h"

/* What all processes share. */
struct track_maker {
    struct timeline_sink *sink;
    uint32_t last_id;
    struct map pids;
};

struct tracks {
    struct track_maker *maker;
    struct track *process;
    struct track *memory[MEMORY_KINDS];
    struct map groups; /* of lanes, by what they are for */
};

void tracks_open(struct tracks *tracks, struct track_maker *maker, struct process *process);
void tracks_free(struct tracks *tracks);

const struct track *tracks_for_thread(struct tracks *tracks, const struct thread *thread);
const struct track *tracks_for_memory(struct tracks *tracks, enum memory_kind kind);
/* These two take room on the track that they give. */
const struct track *tracks_for_execution(struct tracks *tracks, const struct execution *execution);
const struct track *tracks_for_label(struct tracks *tracks, const struct label *label, int64_t end);

#endif
