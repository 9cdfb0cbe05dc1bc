/* The task graph that a higher API tells of, as SYCL does. It orders commands that the API beneath
 * shows no link between, and has tasks that the host runs. Private to this folder. */
#ifndef VIEWS_GRAPH_HIGHER_GRAPH_H
#define VIEWS_GRAPH_HIGHER_GRAPH_H

#include "views/graph/scene.h"

/* Takes in what the action says of tasks: a link, a wait, a beginning or an end. */
void higher_graph_learn(const struct scene *scene);
/* For an instance that is made while its thread is in a task. */
void higher_graph_follow(const struct scene *scene, struct instance *instance);

#endif
