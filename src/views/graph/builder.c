#include "views/graph/builder.h"

#include "model/executions.h"
#include "model/names.h"
#include "views/graph/higher_graph.h"

/* An execution's tag is its task's number above its instance's serial. */
enum { SERIAL_BITS = 40 };

struct graph_process {
    struct recall recall;
    struct map threads;
};

struct graph_builder {
    struct drawing drawing;
    struct executions executions;
    struct map processes;
};

static struct scene scene_of(struct graph_builder *builder, const struct action *action)
{
    const struct thread *thread = action->call->thread;
    void **slot = map_slot_number(&builder->processes, (uintptr_t)thread->process);
    struct graph_process *process = *slot ? *slot : (*slot = NEW(struct graph_process));
    slot = map_slot_number(&process->threads, thread->number);
    return (struct scene){&builder->drawing, action, &process->recall,
                          *slot ? *slot : (*slot = NEW(struct graph_thread))};
}

/* What this thread has waited for is left out, since the instance follows that wait. */
static void follow_link(const struct scene *scene, struct instance *instance, struct link link)
{
    const struct action *action = scene->action;
    struct recalled_command *named = recall_command(scene->recall, action->space, link.id);
    if (!named)
        return;
    bool is_same_queue = action->command && named->command->queue == action->queue;
    bool is_wait = instance->task->kind == TASK_WAIT;
    if (!link.whole_queue) {
        scene_follow(scene, instance, named->instance, is_wait ? EDGE_HOST : EDGE_DECLARED);
        named->instance->has_successor |= is_same_queue;
        return;
    }
    ARRAY_EACH(open, named->queue->open) {
        if (!(*open)->has_successor && (*open)->waiter != scene->thread)
            scene_follow(scene, instance, *open, is_wait ? EDGE_HOST : EDGE_QUEUE);
        (*open)->has_successor |= is_same_queue;
    }
}

static void follow_all(const struct scene *scene, struct instance *instance)
{
    ARRAY_EACH(link, scene->action->space->order.links)
        follow_link(scene, instance, *link);
    if (scene->thread->task && instance->task->kind != TASK_WAIT)
        higher_graph_follow(scene, instance);
    scene_follow_last_wait(scene, instance);
}

static void add_command(const struct scene *scene)
{
    const struct action *action = scene->action;
    const struct work *work =
        action->work.count == 1 && !action_does(action, VERB_RUNS) ? action->work.items : NULL;
    uint64_t filled = action_filled_bytes(action);
    const char *name = !work          ? filled ? "fill" : action->call->function->name
                       : work->kernel ? kernel_name(work->kernel)
                                      : direction_names[work->direction];
    enum task_kind kind = work && work->kernel ? TASK_KERNEL
                          : work || filled     ? TASK_COPY
                                               : TASK_OTHER;
    struct instance *instance = scene_add_instance(scene, kind, name, origin_of(action->call));
    instance->task->bytes += work ? work->bytes : filled;
    follow_all(scene, instance);
    recall_add_command(scene->recall, action, instance);
    scene->thread->tag = (uint64_t)instance->task->number << SERIAL_BITS | instance->serial;
    if (clock_covers(action->awaited, action->command)) {
        instance->waiter = scene->thread;
        instance_keep(&scene->thread->waited, instance);
    }
}

/* A wait with nothing left to wait for, and a poll that found the work undone, order nothing. */
static void add_wait(const struct scene *scene)
{
    const struct call *call = scene->action->call;
    const struct effect *polls = function_effect(call->function, VERB_POLLS);
    if (clock_is_complete(scene->action->awaited) ||
        (polls && !(call->has_returned && effect_number(call, polls, KEY_DONE))))
        return;
    struct instance *instance =
        scene_add_instance(scene, TASK_WAIT, call->function->name, origin_of(call));
    follow_all(scene, instance);
    instance_keep(&scene->thread->waited, instance);
}

/* A step of a stored recipe belongs to its run, whose own command comes after all its steps. */
static struct task *task_of_command(const struct scene *scene, const struct command *command)
{
    const struct space *space = scene->action->space;
    uint64_t last = command->stored.function ? space->order.last_id : command->id;
    for (uint64_t id = command->id; id <= last; id++) {
        struct recalled_command *recalled = recall_command(scene->recall, space, id);
        if (recalled)
            return recalled->instance->task;
    }
    return NULL;
}

static void add_clashes(const struct scene *scene)
{
    const struct task *counted = NULL; /* a command may clash with another over several buffers */
    ARRAY_EACH(conflict, scene->action->conflicts) {
        const struct command *earlier = conflict->earlier_command, *later = conflict->later_command;
        if (!later || conflict->later.route == BY_FREE)
            continue;
        struct task *from = task_of_command(scene, earlier), *to = task_of_command(scene, later);
        if (!from || !to || from == counted)
            continue;
        struct edge *edge = graph_edge(&scene->drawing->graph, from, to, EDGE_CLASH);
        if (!edge->count++ && earlier->stored.function && later->stored.function) {
            edge->stored_from = scene_place(scene, earlier->stored);
            edge->stored_to = scene_place(scene, later->stored);
        }
        counted = from;
    }
}

void graph_builder_before(struct graph_builder *builder, const struct action *action)
{
    if (!action->call->is_beneath && action->call->function->meaning->verbs) {
        struct scene scene = scene_of(builder, action);
        scene.thread->tag = 0;
        if (action->command)
            add_command(&scene);
        else if (action->awaited)
            add_wait(&scene);
        add_clashes(&scene);
        higher_graph_learn(&scene);
    }
    executions_before(&builder->executions, action);
}

void graph_builder_after(struct graph_builder *builder, const struct action *action)
{
    executions_after(&builder->executions, action);
}

static uint64_t tag_of(void *context, const struct action *action)
{
    return scene_of(context, action).thread->tag;
}

static void add_time(void *context, const struct execution *execution)
{
    struct graph_builder *builder = context;
    uint64_t tag = execution->submitter.tag, time = execution->end - execution->begin;
    if (!tag)
        return;
    builder->drawing.graph.has_times = true;
    builder->drawing.tasks.items[(tag >> SERIAL_BITS) - 1]->device_time += time;
    instances_add_time(&builder->drawing.instances, tag & ((UINT64_C(1) << SERIAL_BITS) - 1), time);
}

static void thread_free(void *thread)
{
    instance_drop(((struct graph_thread *)thread)->waited);
    free(thread);
}

void graph_builder_process_end(struct graph_builder *builder, struct process_model *model)
{
    uint64_t key = (uintptr_t)model->process;
    struct graph_process *process = map_get_number(&builder->processes, key);
    executions_process_end(&builder->executions, model);
    if (!process)
        return;
    recall_free(&process->recall);
    map_clear(&process->threads, thread_free);
    map_remove(&builder->processes, &key, sizeof key);
    free(process);
}

const struct graph *graph_builder_finish(struct graph_builder *builder)
{
    instances_finish(&builder->drawing.instances, &builder->drawing.graph);
    return &builder->drawing.graph;
}

struct graph_builder *graph_builder_new(const struct frame_filter *frames)
{
    struct graph_builder *builder = NEW(struct graph_builder);
    builder->drawing.places = places_new(frames);
    builder->executions = (struct executions){
        .context = builder, .executed = add_time, .tag = tag_of, .takes_all = true};
    return builder;
}

void graph_builder_free(struct graph_builder *builder)
{
    graph_free(&builder->drawing.graph);
    ARRAY_FREE(builder->drawing.tasks);
    places_free(builder->drawing.places);
    free(builder);
}
