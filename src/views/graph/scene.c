#include "views/graph/scene.h"

#include "base/hash.h"
#include "views/timeline/timeline.h"

/* A program that makes a queue in each round of a loop would have no loop folded. */
enum { NAMED_QUEUE_LIMIT = 64 };

const struct place *scene_place(const struct scene *scene, struct origin origin)
{
    return places_find(scene->drawing->places, scene->action->call->thread->process, origin.stack,
                       origin.site);
}

/* Without a source line, commands are told apart by where their memory was made. */
static uint64_t distinction_of(const struct scene *scene, const struct place *place)
{
    uint64_t hash = 0;
    ARRAY_EACH(access, scene->action->accesses)
        if (!place->location && access->object)
            hash = hash_mix(hash, scene_place(scene, access->object->made)->hash);
    return hash;
}

struct instance *scene_add_instance(const struct scene *scene, enum task_kind kind,
                                    const char *name, struct origin origin)
{
    struct drawing *drawing = scene->drawing;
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
                           .place = scene_place(scene, origin),
                           .is_left_out = origin.is_left_out};
    struct task *task = graph_task(&drawing->graph, &pattern, distinction_of(scene, pattern.place));
    free(pattern.queue);
    if (task->number > drawing->tasks.count)
        ARRAY_PUSH(drawing->tasks, task);
    struct instance *instance = instances_add(&drawing->instances, task);
    instance->submitter = scene->thread;
    return instance;
}

void scene_follow(const struct scene *scene, struct instance *instance, struct instance *earlier,
                  enum edge_kind kind)
{
    if (!earlier)
        return;
    instance_follow(&scene->drawing->graph, instance, earlier, kind);
    if (instance->task->kind == TASK_WAIT)
        earlier->waiter = scene->thread;
}

void scene_follow_last_wait(const struct scene *scene, struct instance *instance)
{
    struct instance *waited = scene->thread->waited;
    ARRAY_EACH(input, instance->inputs)
        if (waited && input->instance->submitter == scene->thread &&
            input->instance->serial > waited->serial)
            return;
    scene_follow(scene, instance, waited, EDGE_HOST);
}
