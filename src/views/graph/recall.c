#include "views/graph/recall.h"

enum { TASK_LIMIT = 1 << 14, TIDY_MINIMUM = 1024 };

struct command_key {
    const struct space *space;
    uint64_t id;
};

static void instances_drop(instance_list *instances)
{
    ARRAY_EACH(instance, *instances)
        instance_drop(*instance);
    ARRAY_FREE(*instances);
}

static void command_free(void *pointer)
{
    struct recalled_command *recalled = pointer;
    command_drop(recalled->command);
    instance_drop(recalled->instance);
    free(recalled);
}

/* A command that the model has let go of has no event by which anything could name it. */
static void tidy_commands(struct recall *recall)
{
    ARRAY(struct recalled_command *) spent = {0};
    struct recalled_command *each;
    MAP_EACH(each, &recall->commands)
        if (each->command->holds == 1 && each != each->queue->last && each != each->queue->barrier)
            ARRAY_PUSH(spent, each);
    ARRAY_EACH(recalled, spent) {
        struct command_key key = {(*recalled)->space, (*recalled)->command->id};
        map_remove(&recall->commands, &key, sizeof key);
        command_free(*recalled);
    }
    ARRAY_FREE(spent);
    recall->tidy_at = 2 * map_count(&recall->commands) + TIDY_MINIMUM;
}

static void tidy_queue(struct recalled_queue *queue)
{
    size_t kept = 0, left = queue->open.count;
    ARRAY_EACH(instance, queue->open) {
        if ((*instance)->has_successor || (*instance)->waiter || left > ORDER_PENDING_LIMIT)
            instance_drop(*instance);
        else
            queue->open.items[kept++] = *instance;
        left--;
    }
    queue->open.count = kept;
    queue->tidy_at = 2 * kept;
}

static struct recalled_queue *queue_of(struct recall *recall, const struct object *queue)
{
    const uint64_t key[] = {(uintptr_t)queue->space, (uintptr_t)queue->noun, queue->number};
    void **slot = map_slot(&recall->queues, key, sizeof key);
    return *slot ? *slot : (*slot = NEW(struct recalled_queue));
}

void recall_add_command(struct recall *recall, const struct action *action,
                        struct instance *instance)
{
    struct recalled_queue *queue = queue_of(recall, action->queue);
    if (map_count(&recall->commands) >= recall->tidy_at)
        tidy_commands(recall);
    if (queue->open.count >= queue->tidy_at)
        tidy_queue(queue);
    struct command_key key = {action->space, action->command->id};
    struct recalled_command *recalled = NEW(struct recalled_command);
    *recalled = (struct recalled_command){command_hold(action->command), action->space,
                                          instance_hold(instance), queue};
    *map_slot(&recall->commands, &key, sizeof key) = recalled;
    ARRAY_PUSH(queue->open, instance_hold(instance));
    queue->last = recalled;
    const struct effect *marks = function_effect(action->call->function, VERB_MARKS);
    if (marks && effect_number(action->call, marks, KEY_BARRIER))
        queue->barrier = recalled;
}

struct recalled_command *recall_command(const struct recall *recall, const struct space *space,
                                        uint64_t id)
{
    struct command_key key = {space, id};
    return map_get(&recall->commands, &key, sizeof key);
}

static void task_clear(struct higher_task *task)
{
    free(task->name);
    instance_drop(task->instance);
    instances_drop(&task->earlier_instances);
    ARRAY_FREE(task->earlier_tasks);
}

struct higher_task *recall_task(struct recall *recall, uint64_t id)
{
    if (!recall->tasks)
        recall->tasks = memory_zeroed(TASK_LIMIT, sizeof *recall->tasks);
    struct higher_task *task = &recall->tasks[id % TASK_LIMIT];
    if (task->id != id) {
        task_clear(task);
        *task = (struct higher_task){.id = id};
    }
    return task;
}

struct instance *recall_instance_of_task(const struct recall *recall, uint64_t id)
{
    const struct higher_task *task = recall->tasks ? &recall->tasks[id % TASK_LIMIT] : NULL;
    return task && task->id == id ? task->instance : NULL;
}

static void queue_free(void *queue)
{
    instances_drop(&((struct recalled_queue *)queue)->open);
    free(queue);
}

void recall_free(struct recall *recall)
{
    map_clear(&recall->commands, command_free);
    map_clear(&recall->queues, queue_free);
    for (size_t i = 0; recall->tasks && i < TASK_LIMIT; i++)
        task_clear(&recall->tasks[i]);
    free(recall->tasks);
}
