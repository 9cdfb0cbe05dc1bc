#include "views/graph/graph.h"

#include "base/hash.h"

struct task *graph_task(struct graph *graph, const struct task *pattern, uint64_t distinction)
{
    const uint64_t key[] = {
        hash_text(hash_text(pattern->kind, pattern->name), pattern->function->name),
        hash_text(distinction, pattern->queue), pattern->place->hash, pattern->is_left_out};
    struct task **slot = (struct task **)map_slot(&graph->tasks, key, sizeof key);
    if (*slot)
        return *slot;
    struct task *task = *slot = NEW(struct task);
    *task = *pattern;
    task->number = map_count(&graph->tasks);
    task->name = memory_string(pattern->name);
    task->queue = memory_string(pattern->queue);
    task->start.to = task;
    return task;
}

struct edge *graph_edge(struct graph *graph, struct task *from, struct task *to,
                        enum edge_kind kind)
{
    const uint64_t key[] = {from->number, to->number, kind};
    struct edge **slot = (struct edge **)map_slot(&graph->edges, key, sizeof key);
    if (!*slot)
        *(*slot = NEW(struct edge)) = (struct edge){.from = from, .to = to, .kind = kind};
    return *slot;
}

static void task_free(void *pointer)
{
    struct task *task = pointer;
    free(task->name);
    free(task->queue);
    free(task);
}

void graph_free(struct graph *graph)
{
    map_clear(&graph->tasks, task_free);
    map_clear(&graph->edges, free);
}
