/* What the parts of the builder share while they take in one action. Private to this folder. */
#ifndef VIEWS_GRAPH_SCENE_H
#define VIEWS_GRAPH_SCENE_H

#include "views/graph/recall.h"

/* The graph while it grows. */
struct drawing {
    struct graph graph;
    ARRAY(struct task *) tasks; /* by number, less one */
    struct instances instances;
    struct places *places;
};

struct graph_thread {
    struct instance *waited; /* its latest wait, or blocking command */
    uint64_t tag;            /* of the call that it is in */
    uint64_t task;           /* of a higher API, that it is in; else 0 */
    struct origin task_origin;
};

struct scene {
    struct drawing *drawing;
    const struct action *action;
    struct recall *recall;
    struct graph_thread *thread;
};

const struct place *scene_place(const struct scene *scene, struct origin origin);
struct instance *scene_add_instance(const struct scene *scene, enum task_kind kind,
                                    const char *name, struct origin origin);
/* `earlier` may be NULL. */
void scene_follow(const struct scene *scene, struct instance *instance, struct instance *earlier,
                  enum edge_kind kind);
/* That of its thread, unless it follows that through another instance already. */
void scene_follow_last_wait(const struct scene *scene, struct instance *instance);

#endif
