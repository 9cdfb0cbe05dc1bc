#include "views/graph/instances.h"

/* A device time that comes more instances late than this is left out of the critical path. */
enum { UNSETTLED_LIMIT = 1 << 16 };

struct taken {
    struct edge *edge;
    uint64_t count;
};

static void tally_add(struct map *tally, struct edge *edge, uint64_t count)
{
    struct taken **taken = (struct taken **)map_slot_number(tally, (uintptr_t)edge);
    if (!*taken)
        *(*taken = NEW(struct taken)) = (struct taken){edge, 0};
    (*taken)->count += count;
}

static void change_heirs(struct instance *instance, const struct instance *heir, int change)
{
    if (instance) {
        instance->heirs += change;
        instance->heir ^= (uintptr_t)heir;
    }
}

/* The one heir takes over the instance's tally, and its hold on the instance before. */
static void fold_into_heir(struct instance *instance)
{
    struct instance *heir = (struct instance *)instance->heir;
    if (map_count(&instance->tally) > map_count(&heir->tally)) {
        struct map larger = instance->tally;
        instance->tally = heir->tally;
        heir->tally = larger;
    }
    struct taken *taken;
    MAP_EACH(taken, &instance->tally)
        tally_add(&heir->tally, taken->edge, taken->count);
    tally_add(&heir->tally, instance->last.edge, 1);
    change_heirs(instance->last.instance, instance, -1);
    change_heirs(heir->last.instance = instance->last.instance, heir, 1);
    map_clear(&instance->tally, free);
    free(instance);
}

struct instance *instance_hold(struct instance *instance)
{
    if (instance)
        instance->holds++;
    return instance;
}

void instance_drop(struct instance *instance)
{
    while (instance && --instance->holds == 0) {
        struct instance *earlier = instance->last.instance;
        change_heirs(earlier, instance, -1);
        map_clear(&instance->tally, free);
        free(instance);
        instance = earlier;
    }
    if (instance && instance->holds == 1 && instance->heirs == 1)
        fold_into_heir(instance);
}

void instance_keep(struct instance **place, struct instance *instance)
{
    struct instance *old = *place;
    *place = instance_hold(instance);
    instance_drop(old);
}

/* Without device times, the path with the most instances is the longest. */
static bool is_longer(const struct instance *instance, const struct instance *other)
{
    return !other || (instance->path_time != other->path_time
                          ? instance->path_time > other->path_time
                          : instance->path_instances > other->path_instances);
}

static void settle_oldest(struct instances *instances)
{
    struct instance *instance = instances->unsettled[++instances->settled % UNSETTLED_LIMIT];
    instance->last = (struct input){NULL, &instance->task->start};
    ARRAY_EACH(input, instance->inputs)
        if (is_longer(input->instance, instance->last.instance))
            instance->last = *input;
    struct instance *earlier = instance_hold(instance->last.instance);
    change_heirs(earlier, instance, 1);
    instance->path_time = instance->time + (earlier ? earlier->path_time : 0);
    instance->path_instances = 1 + (earlier ? earlier->path_instances : 0);
    ARRAY_EACH(input, instance->inputs)
        instance_drop(input->instance);
    ARRAY_FREE(instance->inputs);
    if (is_longer(instance, instances->longest))
        instance_keep(&instances->longest, instance);
    instance_drop(instance);
}

struct instance *instances_add(struct instances *instances, struct task *task)
{
    if (!instances->unsettled)
        instances->unsettled = memory_zeroed(UNSETTLED_LIMIT, sizeof *instances->unsettled);
    if (instances->last_serial - instances->settled == UNSETTLED_LIMIT)
        settle_oldest(instances);
    struct instance *instance = NEW(struct instance);
    *instance = (struct instance){.holds = 1, .serial = ++instances->last_serial, .task = task};
    task->count++;
    return instances->unsettled[instance->serial % UNSETTLED_LIMIT] = instance;
}

void instance_follow(struct graph *graph, struct instance *instance, struct instance *earlier,
                     enum edge_kind kind)
{
    /* A join of thousands is not searched, since it names each only once. */
    enum { SEARCH_LIMIT = 64 };
    for (size_t i = 0; i < instance->inputs.count && i < SEARCH_LIMIT; i++)
        if (instance->inputs.items[i].instance == earlier)
            return;
    struct edge *edge = graph_edge(graph, earlier->task, instance->task, kind);
    edge->count++;
    ARRAY_PUSH(instance->inputs, (struct input){instance_hold(earlier), edge});
}

void instances_add_time(struct instances *instances, uint64_t serial, uint64_t time)
{
    if (serial > instances->settled && serial <= instances->last_serial)
        instances->unsettled[serial % UNSETTLED_LIMIT]->time += time;
}

static void mark_critical(struct edge *edge, uint64_t count)
{
    edge->critical += count;
    edge->to->critical += count;
}

void instances_finish(struct instances *instances, struct graph *graph)
{
    while (instances->settled < instances->last_serial)
        settle_oldest(instances);
    graph->critical_time += instances->longest ? instances->longest->path_time : 0;
    for (struct instance *instance = instances->longest; instance;
         instance = instance->last.instance) {
        struct taken *taken;
        MAP_EACH(taken, &instance->tally)
            mark_critical(taken->edge, taken->count);
        mark_critical(instance->last.edge, 1);
    }
    instance_drop(instances->longest);
    free(instances->unsettled);
    *instances = (struct instances){0};
}
