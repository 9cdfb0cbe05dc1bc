/* The earlier instances of one process that a later one may still follow: by their commands, by
 * their queues, and by their tasks in a higher API's graph. All zero is an empty one. */
#ifndef VIEWS_GRAPH_RECALL_H
#define VIEWS_GRAPH_RECALL_H

#include "model/action.h"
#include "views/graph/instances.h"

typedef ARRAY(struct instance *) instance_list;

struct recalled_queue {
    instance_list open; /* those that no later command of it is known to follow */
    size_t tidy_at;
    const struct recalled_command *last, *barrier;
};

struct recalled_command {
    struct command *command;
    const struct space *space;
    struct instance *instance;
    struct recalled_queue *queue;
};

/* A task of a higher API. Most turn into a command of the API beneath. */
struct higher_task {
    uint64_t id;
    char *name;                /* if the host itself runs it */
    struct instance *instance; /* the last that it was or led to; may be NULL */
    ARRAY(uint64_t) earlier_tasks;
    instance_list earlier_instances;
};

struct recall {
    struct map commands, queues;
    size_t tidy_at;
    struct higher_task *tasks;
};

void recall_add_command(struct recall *recall, const struct action *action,
                        struct instance *instance);
/* NULL if it is not known. */
struct recalled_command *recall_command(const struct recall *recall, const struct space *space,
                                        uint64_t id);
/* Only the latest few thousand are kept. This one makes the task if it is not known. */
struct higher_task *recall_task(struct recall *recall, uint64_t id);
struct instance *recall_instance_of_task(const struct recall *recall, uint64_t id);
/* Before the process's model is freed. */
void recall_free(struct recall *recall);

#endif
