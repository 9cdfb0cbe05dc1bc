/* Builds the task graph from a replay: commands and waits become instances, and what the model or a
 * higher API's own graph says they follow becomes edges. */
#ifndef VIEWS_GRAPH_BUILDER_H
#define VIEWS_GRAPH_BUILDER_H

#include "model/replay.h"
#include "views/graph/graph.h"

struct graph_builder;

struct graph_builder *graph_builder_new(const struct frame_filter *frames);
void graph_builder_free(struct graph_builder *builder);
/* Each from the function of that name of an observer of MODEL_ORDER. */
void graph_builder_before(struct graph_builder *builder, const struct action *action);
void graph_builder_after(struct graph_builder *builder, const struct action *action);
void graph_builder_process_end(struct graph_builder *builder, struct process_model *model);
/* Once, when the replay has ended. The builder owns the graph. */
const struct graph *graph_builder_finish(struct graph_builder *builder);

#endif
