/* The task graph for Graphviz. */
#include "base/list.h"
#include "model/names.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "text/short_names.h"
#include "views/graph/builder.h"
#include "views/view.h"

enum { NAME_LIMIT = 100, WHOLE_NAME_LIMIT = 1000 };
#define CRITICAL_COLOUR "#1d4ed8"
#define RACE_COLOUR "#dc2626"

struct dot {
    struct view view;
    struct graph_builder *builder;
};

static const struct {
    const char *name, *look;
} task_kinds[] = {
    [TASK_KERNEL] = {"kernel", "fillcolor=\"#d1f2e8\""},
    [TASK_COPY] = {"transfer", "fillcolor=\"#fde6c8\""},
    [TASK_OTHER] = {"command", "fillcolor=\"#eceff3\""},
    [TASK_WAIT] = {"wait", "shape=ellipse, style=dashed"},
    [TASK_ON_HOST] = {"host-task", "fillcolor=\"#e9defa\""},
};

static const struct {
    const char *name, *look;
} edge_kinds[] = {
    [EDGE_DECLARED] = {"declared", "style=solid"},
    [EDGE_QUEUE] = {"queue", "arrowhead=empty"},
    [EDGE_HOST] = {"host", "style=dashed"},
    [EDGE_CLASH] = {NULL, "color=\"" RACE_COLOUR "\", fontcolor=\"" RACE_COLOUR
                          "\", penwidth=2.5, dir=both"},
};

/* Graphviz reads escapes and entities inside its strings. Takes over the safe text. */
static void add_escaped(struct text *out, struct text *safe)
{
    for (size_t i = 0; i < safe->size; i++) {
        char character = safe->data[i];
        text_add(out, character == '"' || character == '\\' ? "\\" : "");
        text_char(out, character);
        text_add(out, character == '&' ? "amp;" : "");
    }
    text_free(safe);
}

static void add_name(struct text *out, const char *name, size_t limit)
{
    struct text safe = {0};
    text_safe_cut(&safe, name, limit);
    add_escaped(out, &safe);
}

static void add_label(struct text *out, const struct task *task, const char *name)
{
    const struct frame *location = task->place->location;
    add_name(out, name, NAME_LIMIT);
    if (task->count > 1) {
        text_add(out, " ×");
        text_count(out, task->count);
    }
    if (location && location->file && location->line) {
        text_add(out, "\\n");
        add_name(out, basename(location->file), NAME_LIMIT);
        text_format(out, ":%u", location->line);
    }
    if (!*task->queue)
        return;
    text_add(out, "\\n");
    add_name(out, task->queue, NAME_LIMIT);
    if (task->bytes) {
        text_add(out, ", ");
        text_size(out, task->bytes);
    }
    if (task->device_time) {
        text_add(out, ", ");
        text_duration(out, task->device_time, " ");
    }
}

static void write_task(struct text *out, const struct task *task, const char *name)
{
    text_format(out, "  task%zu [label=\"", task->number);
    add_label(out, task, name);
    text_add(out, "\", whole_name=\"");
    add_name(out, task->name, WHOLE_NAME_LIMIT);
    text_format(out, "\",\n    class=\"%s\", count=%lu, critical=%lu, device_ns=%lu, %s%s];",
                task_kinds[task->kind].name, task->count, task->critical, task->device_time,
                task_kinds[task->kind].look,
                task->critical ? ", color=\"" CRITICAL_COLOUR "\", penwidth=2.5" : "");
    text_end_line(out);
}

static bool is_drawn(const struct edge *edge)
{
    return !edge->from->is_left_out || !edge->to->is_left_out;
}

/* What a filter left out is named where a chosen task touches it, which would else look alone. */
static void write_neighbour(struct text *out, const struct task *task, const char *name)
{
    text_format(out, "  task%zu [label=\"", task->number);
    add_name(out, name, NAME_LIMIT);
    text_add(out, "\", class=\"left-out\", style=dotted, fontcolor=\"#94a3b8\"];");
    text_end_line(out);
}

static void write_tasks(struct text *out, const struct graph *graph)
{
    bool *is_touched = memory_zeroed(map_count(&graph->tasks) + 1, sizeof *is_touched);
    const struct edge *edge;
    MAP_EACH(edge, &graph->edges)
        if (is_drawn(edge))
            is_touched[edge->from->number] = is_touched[edge->to->number] = true;
    ARRAY(const char *) names = {0};
    const struct task *task;
    MAP_EACH(task, &graph->tasks)
        ARRAY_PUSH(names, task->kind == TASK_WAIT && task->place->callee ? task->place->callee
                                                                         : task->name);
    char **shortened = memory_zeroed(names.count + 1, sizeof *shortened);
    short_names(names.items, names.count, shortened);
    MAP_EACH(task, &graph->tasks) {
        if (!task->is_left_out)
            write_task(out, task, shortened[task->number - 1]);
        else if (is_touched[task->number])
            write_neighbour(out, task, shortened[task->number - 1]);
        free(shortened[task->number - 1]);
    }
    free(shortened);
    free(is_touched);
    ARRAY_FREE(names);
}

static bool is_between(const struct finding *finding, const struct place *earlier,
                       const struct place *later)
{
    bool has_earlier = false;
    ARRAY_EACH(related, finding->related)
        has_earlier |= related->place->hash == earlier->hash;
    return has_earlier && finding->place->hash == later->hash;
}

static bool tells_of(const struct finding *finding, const struct edge *clash)
{
    if (clash->stored_from && is_between(finding, clash->stored_from, clash->stored_to))
        return true;
    return strcmp(finding->function->name, clash->to->function->name) == 0 &&
           is_between(finding, clash->from->place, clash->to->place);
}

/* The rules have the last word, so that what is suppressed or turned off is not drawn either. */
static const char *race_of(const struct edge *clash, const struct verdict *verdict)
{
    ARRAY_EACH(finding, verdict->findings)
        if (list_contains("race possible-race", ' ', (*finding)->rule->id) &&
            tells_of(*finding, clash))
            return (*finding)->rule->id;
    return NULL;
}

/* `race` is the rule that reports a clash, and NULL for any other edge. */
static void write_edge(struct text *out, const struct edge *edge, const char *race)
{
    text_format(out, "  task%zu -> task%zu [class=\"%s\", count=%lu, critical=%lu, label=\" %s",
                edge->from->number, edge->to->number, race ? race : edge_kinds[edge->kind].name,
                edge->count, edge->critical, race ? race : "");
    if (edge->count > 1) {
        text_add(out, race ? " ×" : "×");
        text_count(out, edge->count);
    }
    text_format(out, "\", %s", edge_kinds[edge->kind].look);
    if (edge->critical)
        text_add(out, ", color=\"" CRITICAL_COLOUR "\", penwidth=2.5, weight=4");
    /* The way back to the top of a loop must not pull that top down. */
    text_add(out, race || edge->to->number <= edge->from->number ? ", constraint=false];" : "];");
    text_end_line(out);
}

static void write_head(struct text *out, const struct graph *graph)
{
    text_add(out, "digraph tasks {\n  label=\"Blue: the critical path, ");
    if (graph->has_times) {
        text_duration(out, graph->critical_time, " ");
        text_add(out, " on the device");
    } else {
        text_add(out, "by its number of commands, as no device time was measured");
    }
    text_format(out,
                ". Red: races.\\nFilled arrows: declared. Hollow: a queue's order. "
                "Dashed: the host waited.\";\n"
                "  critical_ns=%lu; labelloc=t; fontname=sans; fontsize=10;\n"
                "  node [shape=box, style=\"filled,rounded\", color=\"#64748b\", fontname=sans, "
                "fontsize=10];\n"
                "  edge [color=\"#64748b\", fontname=sans, fontsize=9];\n",
                graph->critical_time);
}

static void finish(struct view *view, const struct recording *recording)
{
    const struct graph *graph = graph_builder_finish(((struct dot *)view)->builder);
    const struct verdict *verdict = checker_verdict(view->options.checker);
    struct text *out = view->options.out;
    const struct edge *edge;
    (void)recording;
    write_head(out, graph);
    write_tasks(out, graph);
    MAP_EACH(edge, &graph->edges) {
        const char *race = edge->kind == EDGE_CLASH ? race_of(edge, verdict) : NULL;
        if (is_drawn(edge) && (race || edge->kind != EDGE_CLASH))
            write_edge(out, edge, race);
    }
    text_add(out, "}\n");
}

static void before(struct observer *observer, const struct action *action)
{
    graph_builder_before(((struct dot *)observer)->builder, action);
}

static void after(struct observer *observer, const struct action *action)
{
    graph_builder_after(((struct dot *)observer)->builder, action);
}

static void end_process(struct observer *observer, struct process_model *process)
{
    graph_builder_process_end(((struct dot *)observer)->builder, process);
}

static void dot_free(struct view *view)
{
    graph_builder_free(((struct dot *)view)->builder);
    free(view);
}

struct view *dot_view_new(const struct view_options *options)
{
    struct dot *dot = NEW(struct dot);
    dot->view = (struct view){.observer = {.depth = MODEL_ORDER,
                                           .before = before,
                                           .after = after,
                                           .process_end = end_process},
                              .options = *options,
                              .finish = finish,
                              .free = dot_free};
    dot->builder = graph_builder_new(options->frames);
    return &dot->view;
}
