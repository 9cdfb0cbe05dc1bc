#include "views/graph/builder.h"

#include "base/hash.h"
#include "model/executions.h"
#include "model/names.h"
#include "views/graph/recall.h"
#include "views/timeline/timeline.h"

/* A program that makes a queue in each round of a loop would have no loop folded. */
enum { NAMED_QUEUE_LIMIT = 64 };
/* An execution's tag is its task's number above its instance's serial. */
enum { SERIAL_BITS = 40 };

struct graph_thread {
    struct instance *waited; /* its latest wait, or blocking command */
    uint64_t tag;            /* of the call that it is in */
    uint64_t task;           /* of a higher API, that it is in; else 0 */
    struct origin task_origin;
};

struct graph_process {
    struct recall recall;
    struct map threads;
};

struct graph_builder {
    struct graph graph;
    ARRAY(struct task *) tasks; /* by number, less one */
    struct instances instances;
    struct places *places;
    struct executions executions;
    struct map processes;
};

/* What the functions that take in one action share. */
struct scene {
    struct graph_builder *builder;
    const struct action *action;
    struct recall *recall;
    struct graph_thread *thread;
};

static struct scene scene_of(struct graph_builder *builder, const struct action *action)
{
    const struct thread *thread = action->call->thread;
    void **slot = map_slot_number(&builder->processes, (uintptr_t)thread->process);
    struct graph_process *process = *slot ? *slot : (*slot = NEW(struct graph_process));
    slot = map_slot_number(&process->threads, thread->number);
    return (struct scene){builder, action, &process->recall,
                          *slot ? *slot : (*slot = NEW(struct graph_thread))};
}

static const struct place *place_of(const struct scene *scene, struct origin origin)
{
    return places_find(scene->builder->places, scene->action->call->thread->process, origin.stack,
                       origin.site);
}

/* Without a source line, commands are told apart by where their memory was made. */
static uint64_t distinction_of(const struct scene *scene, const struct place *place)
{
    uint64_t hash = 0;
    ARRAY_EACH(access, scene->action->accesses)
        if (!place->location && access->object)
            hash = hash_mix(hash, place_of(scene, access->object->made)->hash);
    return hash;
}

static struct instance *add_instance(const struct scene *scene, enum task_kind kind,
                                     const char *name, struct origin origin)
{
    struct graph_builder *builder = scene->builder;
    struct object *queue = kind < TASK_WAIT ? scene->action->queue : NULL;
    struct text queue_name = {0};
    if (queue && queue->number <= NAMED_QUEUE_LIMIT)
        text_queue(&queue_name, queue);
    else if (queue)
        text_add(&queue_name, "later queues");
    struct task pattern = {.kind = kind,
                           .name = (char *)name,
                           .queue = text_take(&queue_name),
                           .function = origin.function,
                           .place = place_of(scene, origin),
                           .is_left_out = origin.is_left_out};
    struct task *task = graph_task(&builder->graph, &pattern, distinction_of(scene, pattern.place));
    free(pattern.queue);
    if (task->number > builder->tasks.count)
        ARRAY_PUSH(builder->tasks, task);
    struct instance *instance = instances_add(&builder->instances, task);
    instance->submitter = scene->thread;
    return instance;
}

static void follow(const struct scene *scene, struct instance *instance, struct instance *earlier,
                   enum edge_kind kind)
{
    if (!earlier)
        return;
    instance_follow(&scene->builder->graph, instance, earlier, kind);
    if (instance->task->kind == TASK_WAIT)
        earlier->waiter = scene->thread;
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
        follow(scene, instance, named->instance, is_wait ? EDGE_HOST : EDGE_DECLARED);
        named->instance->has_successor |= is_same_queue;
        return;
    }
    ARRAY_EACH(open, named->queue->open) {
        if (!(*open)->has_successor && (*open)->waiter != scene->thread)
            follow(scene, instance, *open, is_wait ? EDGE_HOST : EDGE_QUEUE);
        (*open)->has_successor |= is_same_queue;
    }
}

static void follow_higher_task(const struct scene *scene, struct instance *instance)
{
    struct higher_task *task = recall_task(scene->recall, scene->thread->task);
    if (!task->instance) {
        ARRAY_EACH(id, task->earlier_tasks)
            follow(scene, instance, recall_instance_of_task(scene->recall, *id), EDGE_DECLARED);
        ARRAY_EACH(earlier, task->earlier_instances)
            follow(scene, instance, *earlier, EDGE_DECLARED);
    }
    instance_keep(&task->instance, instance);
}

/* Unless it does so through another instance already. */
static void follow_last_wait(const struct scene *scene, struct instance *instance)
{
    struct instance *waited = scene->thread->waited;
    ARRAY_EACH(input, instance->inputs)
        if (waited && input->instance->submitter == scene->thread &&
            input->instance->serial > waited->serial)
            return;
    follow(scene, instance, waited, EDGE_HOST);
}

static void follow_all(const struct scene *scene, struct instance *instance)
{
    ARRAY_EACH(link, scene->action->space->order.links)
        follow_link(scene, instance, *link);
    if (scene->thread->task && instance->task->kind != TASK_WAIT)
        follow_higher_task(scene, instance);
    follow_last_wait(scene, instance);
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
    struct instance *instance = add_instance(scene, kind, name, origin_of(action->call));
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
        add_instance(scene, TASK_WAIT, call->function->name, origin_of(call));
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
        struct edge *edge = graph_edge(&scene->builder->graph, from, to, EDGE_CLASH);
        if (!edge->count++ && earlier->stored.function && later->stored.function) {
            edge->stored_from = place_of(scene, earlier->stored);
            edge->stored_to = place_of(scene, later->stored);
        }
        counted = from;
    }
}

static struct instance *instance_of_event(const struct scene *scene, uint64_t handle)
{
    ARRAY_EACH(space, scene->action->space->process->spaces) {
        const struct object *event = space_find(*space, handle, NULL);
        struct recalled_command *recalled =
            object_is(event, ROLE_EVENT) && event->command
                ? recall_command(scene->recall, *space, event->command->id)
                : NULL;
        if (recalled)
            return recalled->instance;
    }
    return NULL;
}

static void link_task(const struct scene *scene, const struct effect *effect)
{
    const struct call *call = scene->action->call;
    uint64_t id;
    if (!operand_number(call, effect->subject, &id))
        return;
    struct higher_task *task = recall_task(scene->recall, id);
    struct instance *earlier = instance_of_event(scene, effect_number(call, effect, KEY_AFTER));
    if (earlier)
        ARRAY_PUSH(task->earlier_instances, instance_hold(earlier));
    if (effect->operands[KEY_FROM])
        ARRAY_PUSH(task->earlier_tasks, effect_number(call, effect, KEY_FROM));
    if (!task->name)
        task->name = operand_string(call, effect->operands[KEY_NAME]);
}

/* A task that made no command is the host's own work, or else only passes its order on. */
static void end_task(const struct scene *scene)
{
    struct higher_task *task = recall_task(scene->recall, scene->thread->task);
    if (!task->instance && task->name) {
        struct instance *instance =
            add_instance(scene, TASK_ON_HOST, task->name, scene->thread->task_origin);
        follow_higher_task(scene, instance);
        follow_last_wait(scene, instance);
    }
    for (size_t i = task->earlier_tasks.count; !task->instance && i-- > 0;)
        instance_keep(&task->instance,
                      recall_instance_of_task(scene->recall, task->earlier_tasks.items[i]));
    scene->thread->task = 0;
}

/* No call of the API beneath shows a wait for the host's own work. */
static void await_task(const struct scene *scene, uint64_t id)
{
    const struct call *call = scene->action->call;
    struct instance *awaited = recall_instance_of_task(scene->recall, id);
    if (!awaited || awaited->task->kind != TASK_ON_HOST)
        return;
    struct instance *wait = add_instance(scene, TASK_WAIT, "wait", origin_of(call));
    follow(scene, wait, awaited, EDGE_HOST);
    follow_last_wait(scene, wait);
    instance_keep(&scene->thread->waited, wait);
}

static void follow_higher_graph(const struct scene *scene)
{
    const struct call *call = scene->action->call;
    ARRAY_EACH(effect, call->function->meaning->effects) {
        bool is_task = strcmp(effect_word(effect, KEY_KIND), "task") == 0;
        if (effect->verb == VERB_LINKS && effect_holds(call, effect)) {
            link_task(scene, effect);
        } else if (effect->verb == VERB_BEGINS && !is_task) {
            await_task(scene, effect_number(call, effect, KEY_ID));
        } else if (effect->verb == VERB_BEGINS) {
            scene->thread->task = effect_number(call, effect, KEY_ID);
            scene->thread->task_origin = origin_of(call);
        } else if (effect->verb == VERB_ENDS && is_task && scene->thread->task) {
            end_task(scene);
        }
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
        follow_higher_graph(&scene);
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
    builder->graph.has_times = true;
    builder->tasks.items[(tag >> SERIAL_BITS) - 1]->device_time += time;
    instances_add_time(&builder->instances, tag & ((UINT64_C(1) << SERIAL_BITS) - 1), time);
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
    instances_finish(&builder->instances, &builder->graph);
    return &builder->graph;
}

struct graph_builder *graph_builder_new(const struct frame_filter *frames)
{
    struct graph_builder *builder = NEW(struct graph_builder);
    builder->places = places_new(frames);
    builder->executions = (struct executions){
        .context = builder, .executed = add_time, .tag = tag_of, .takes_all = true};
    return builder;
}

void graph_builder_free(struct graph_builder *builder)
{
    graph_free(&builder->graph);
    ARRAY_FREE(builder->tasks);
    places_free(builder->places);
    free(builder);
}
