/* A process in the keeper's care, and how far each of its segments has come. */
#ifndef CLI_KEEPER_WARD_H
#define CLI_KEEPER_WARD_H

#include "cli/keeper/errand.h"
#include "format/process.h"

enum segment_state {
    SEGMENT_OPEN,     /* the process may still write to it */
    SEGMENT_FINISHED, /* it waits to be packed or moved */
    SEGMENT_SETTLED,  /* it is in the recording, as it will stay */
};

struct segment {
    uint32_t number;
    enum segment_state state;
    uint32_t left;       /* the chunks before this offset have been left by their threads */
    bool is_cut;         /* its process ended in one of its chunks */
    uint64_t size;       /* on the disk */
    uint64_t begin, end; /* ticks */
    bool is_counted;
    uint64_t calls;
    struct errand *errand;
    uint64_t retry_time;   /* after a failure; on CLOCK_MONOTONIC */
    uint64_t *copy_hashes; /* of each block, while the recording has a plain copy from a buffer */
};

struct ward {
    struct process *process;
    char *home; /* its folder in the recording; with a buffer, NULL until that is made */
    bool has_ended;
    bool is_home; /* it is settled, and the recording has its last table and control page */
    uint32_t segments_found;
    ARRAY(struct segment) segments;
    uint64_t table_size, table_copied;
};

typedef ARRAY(struct ward *) ward_list;

/* Finds new segments, and which are finished. */
void ward_look(struct ward *ward);
/* Of the finished segments, while they are still plain. */
void ward_count_calls(struct ward *ward);
/* Whether it has ended, and each of its segments is settled. */
bool ward_is_settled(const struct ward *ward);
/* Takes the segment out of the list. */
void ward_forget(struct ward *ward, struct segment *segment);
/* With its process. */
void ward_free(struct ward *ward);

/* The caller frees. */
char *segment_path_in(const char *folder, const struct segment *segment, const char *suffix);
void segment_remove(const char *folder, const struct segment *segment, const char *suffix);

#endif
