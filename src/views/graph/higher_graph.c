#include "views/graph/higher_graph.h"

void higher_graph_follow(const struct scene *scene, struct instance *instance)
{
    struct higher_task *task = recall_task(scene->recall, scene->thread->task);
    if (!task->instance) {
        ARRAY_EACH(id, task->earlier_tasks)
            scene_follow(scene, instance, recall_instance_of_task(scene->recall, *id),
                         EDGE_DECLARED);
        ARRAY_EACH(earlier, task->earlier_instances)
            scene_follow(scene, instance, *earlier, EDGE_DECLARED);
    }
    instance_keep(&task->instance, instance);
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
            scene_add_instance(scene, TASK_ON_HOST, task->name, scene->thread->task_origin);
        higher_graph_follow(scene, instance);
        scene_follow_last_wait(scene, instance);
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
    struct instance *wait = scene_add_instance(scene, TASK_WAIT, "wait", origin_of(call));
    scene_follow(scene, wait, awaited, EDGE_HOST);
    scene_follow_last_wait(scene, wait);
    instance_keep(&scene->thread->waited, wait);
}

void higher_graph_learn(const struct scene *scene)
{
    const struct call *call = scene->action->call;
    ARRAY_EACH(effect, call->function->meaning->effects) {
        bool is_task = effect_says(effect, KEY_KIND, "task");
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
