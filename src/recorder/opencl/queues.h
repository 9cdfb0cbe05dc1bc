/* Device times need a queue that profiles. Where the program asks for one that does not, profiling
 * is switched on behind its back, and each question that could tell is answered as if it were not.
 */
#ifndef RECORDER_OPENCL_QUEUES_H
#define RECORDER_OPENCL_QUEUES_H

#include <sys/queue.h>

#include "recorder/hooks.h"

enum { QUEUE_PROPERTY_LIMIT = 32 };

/* It is never freed, since events outlive their queue, and serves the next queue of its handle. */
struct known_queue {
    bool hides_profiling;
    bool hides_list; /* it was made from a longer list than the program's, which is this: */
    uint32_t list_length;
    uint64_t list[QUEUE_PROPERTY_LIMIT];

    uint64_t handle;
    bool is_timed;
    uint32_t identity;   /* of the process that made it */
    uint32_t references; /* the program's */
    bool is_out_of_order;
    bool tells_queued; /* an event of it has told when it was queued */
    uint64_t device;

    /* For timing.c, under its lock: */
    uint32_t pending_count, since_collection;
    TAILQ_HEAD(, watched) pending;
    TAILQ_ENTRY(known_queue) by_turn;
};

/* NULL unless this process times its commands. Takes no lock. */
struct known_queue *opencl_timed_queue(uint64_t handle);

/* hooks.api places these. */
void opencl_add_profiling(uint64_t *local, uint64_t *flags);
void opencl_add_profiling_to_list(uint64_t *local, uint64_t *list);
void opencl_keep_queue(uint64_t *local, uint64_t handle, uint64_t device);
void opencl_keep_profiling(uint64_t *local, uint64_t *flags, uint64_t enable);
void opencl_changed_queue(const uint64_t *local, uint32_t status, uint64_t handle, uint64_t enable,
                          uint64_t old_flags);
void opencl_ask_queue(uint64_t *local, uint64_t handle, uint64_t name, uint64_t *value);
void opencl_answer_queue(const uint64_t *local, uint32_t *status, int32_t *result, uint64_t name,
                         uint64_t room, uint64_t size_out);
void opencl_ask_profiling(uint64_t *local, uint64_t room, uint64_t value, uint64_t size_out);
void opencl_answer_profiling(const uint64_t *local, uint32_t *status, int32_t *result,
                             uint64_t event, uint64_t value, uint64_t size_out);

#endif
