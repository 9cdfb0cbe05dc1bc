#include "model/space.h"

#include "base/list.h"

const struct object_type allocation_type = {.noun = "memory", .role = ROLE_MEMORY};

/* Ranges that overlap are equal, so a search finds what holds an address. */
static int compare_ranges(const struct object *a, const struct object *b)
{
    if (a->memory.start < b->memory.start)
        return b->memory.start - a->memory.start < a->memory.extent ? 0 : -1;
    return a->memory.start == b->memory.start ||
                   a->memory.start - b->memory.start < b->memory.extent
               ? 0
               : 1;
}

RB_GENERATE_INTERNAL(allocation_tree, object, memory.by_address, compare_ranges,
                     __attribute__((unused)) static)

struct space *space_new(struct process_model *process, const struct schema *schema)
{
    struct space *space = NEW(struct space);
    *space = (struct space){.process = process, .schema = schema, .lowest_address = UINT64_MAX};
    /* The program's own marks belong to no one API. */
    space->is_hidden =
        schema->layer && process->apis && !list_contains(process->apis, ',', schema->api);
    ARRAY_PUSH(process->spaces, space);
    return space;
}

bool space_is_driven(const struct space *space)
{
    ARRAY_EACH(other, space->process->process->schemas)
        if ((*other)->schema->layer == space->schema->layer + 1 && space->schema->is_driven)
            return true;
    return false;
}

static uint64_t next_number(struct space *space, const char *noun)
{
    ARRAY_EACH(entry, space->nouns)
        if (entry->noun == noun || (*entry->noun == *noun && strcmp(entry->noun, noun) == 0))
            return ++entry->count;
    ARRAY_PUSH(space->nouns, (struct noun_count){noun, 1});
    return 1;
}

struct object *space_new_object(struct space *space, const struct object_type *type,
                                const char *noun, uint64_t handle)
{
    struct object *object = NEW(struct object);
    object->handle = handle;
    object->type = type;
    object->space = space;
    object->noun = noun;
    object->number = next_number(space, noun);
    object->serial = ++space->process->objects_made;
    object->holds = 1;
    return object;
}

static void add_to(struct memory_use *use, uint64_t change)
{
    use->now += change;
    if (use->now > use->peak)
        use->peak = use->now;
}

/* Memory is counted at the outermost API, and once for a buffer and its parts. */
static void count_memory(const struct object *object, int sign)
{
    if (!object_is(object, ROLE_MEMORY) || object->parent || object->is_beneath ||
        (object->is_borrowed && object->memory.is_allocation))
        return;
    struct process_model *process = object->space->process;
    add_to(&process->memory[object->memory.kind], sign * object->memory.size);
    add_to(&process->all_memory, sign * object->memory.size);
}

/* An object lives while the program has it, or while a child of its lives. */
static void begin_life(struct object *object)
{
    count_memory(object, 1);
    struct object *elders[] = {object->context, object->parent};
    for (size_t i = 0; i < COUNT_OF(elders); i++)
        if (elders[i] && elders[i]->children++ == 0 && elders[i]->is_released)
            begin_life(elders[i]);
}

static void end_life(struct object *object)
{
    count_memory(object, -1);
    struct object *elders[] = {object->context, object->parent};
    for (size_t i = 0; i < COUNT_OF(elders); i++)
        if (elders[i] && --elders[i]->children == 0 && elders[i]->is_released)
            end_life(elders[i]);
}

static bool is_allocation(const struct object *object)
{
    return object->type == &allocation_type;
}

static void mark_released(struct object *object)
{
    if (object->is_released)
        return;
    object->is_released = true;
    if (!object->children)
        end_life(object);
}

static struct tombstones *tombstones_of(const struct object *object)
{
    return is_allocation(object) ? &object->space->freed : &object->space->released;
}

/* Runtimes use a handle again soon, so most released objects go here, long before their turn. */
static void let_go(struct object *object)
{
    object->is_listed = false;
    mark_released(object);
    object_forget_contents(object);
    if (object->grave) {
        tombstones_of(object)->ring.items[object->grave - 1] = NULL;
        object->grave = 0;
        object->holds--;
    }
    object_drop(object);
}

void space_forget(struct object *object)
{
    if (!object->is_listed)
        return;
    if (is_allocation(object))
        RB_REMOVE(allocation_tree, &object->space->allocations, object);
    else
        number_map_remove(&object->space->handles, space_key(object->handle, object->type));
    let_go(object);
}

static void add_allocation(struct space *space, struct object *object)
{
    uint64_t end = saturated_sum(object->memory.start, object->memory.size);
    if (object->memory.start < space->lowest_address)
        space->lowest_address = object->memory.start;
    if (end > space->highest_address)
        space->highest_address = end;
    for (struct object *old; (old = RB_INSERT(allocation_tree, &space->allocations, object));) {
        if (old->is_released && old->memory.start < object->memory.start)
            old->memory.extent = object->memory.start - old->memory.start;
        else
            space_forget(old);
    }
}

static void add_handle(struct space *space, struct object *object)
{
    struct object *old =
        number_map_set(&space->handles, space_key(object->handle, object->type), object);
    if (old)
        let_go(old);
}

void space_add(struct object *object)
{
    struct space *space = object->space;
    if (is_allocation(object))
        add_allocation(space, object);
    else
        add_handle(space, object);
    if (object_is(object, ROLE_CONTEXT))
        space->context_type = object->type;
    object->is_listed = true;
    begin_life(object_hold(object));
}

/* Empties a place of the ring. Its object may have come back to life, and be buried again. */
static struct object *exhume(struct tombstones *tombstones, size_t place)
{
    struct object *object = tombstones->ring.items[place];
    tombstones->ring.items[place] = NULL;
    if (object && object->grave == place + 1)
        object->grave = 0;
    return object;
}

static void bury(struct tombstones *tombstones, struct object *object)
{
    size_t place = tombstones->ring.count, limit = object->space->process->tombstone_limit;
    if (place < limit)
        ARRAY_PUSH(tombstones->ring, NULL);
    else
        place = tombstones->oldest++ % limit;
    struct object *oldest = exhume(tombstones, place);
    tombstones->ring.items[place] = object_hold(object);
    object->grave = place + 1;
    if (oldest && oldest->is_released && !oldest->children)
        space_forget(oldest);
    object_drop(oldest);
}

void space_release(struct object *object, struct origin origin)
{
    object->released = origin;
    mark_released(object);
    bury(tombstones_of(object), object);
}

void space_forget_freed(struct space *space)
{
    for (size_t place = 0; place < space->freed.ring.count; place++) {
        struct object *object = exhume(&space->freed, place);
        if (object && object->is_released)
            space_forget(object);
        object_drop(object);
    }
    space->freed.ring.count = space->freed.oldest = 0;
}

void space_revive(struct object *object)
{
    if (object->is_released && !object->children)
        begin_life(object);
    object->is_released = false;
}

void space_resize(struct object *object, uint64_t size)
{
    bool is_counted = object->is_listed && !object->is_released;
    if (is_counted)
        count_memory(object, -1);
    object->memory.size = size;
    if (is_counted)
        count_memory(object, 1);
}

struct object *space_find_below(const struct space *space, uint64_t handle)
{
    ARRAY_EACH(other, space->process->spaces)
        if ((*other)->schema->layer < space->schema->layer && space_find(*other, handle, NULL))
            return space_find(*other, handle, NULL);
    return NULL;
}

struct object *space_find_address(struct space *space, uint64_t address)
{
    if (address < space->lowest_address || address > space->highest_address)
        return NULL;
    struct object *node = RB_ROOT(&space->allocations);
    while (node && address != node->memory.start &&
           address - node->memory.start >= node->memory.extent)
        node = address < node->memory.start ? RB_LEFT(node, memory.by_address)
                                            : RB_RIGHT(node, memory.by_address);
    return node;
}

static int compare_serials(const void *a, const void *b)
{
    return COMPARE((*(struct object *const *)a)->serial, (*(struct object *const *)b)->serial);
}

void space_each(struct space *space, void (*visit)(struct object *, void *), void *context)
{
    struct object *object;
    RB_FOREACH(object, allocation_tree, &space->allocations)
        visit(object, context);
    ARRAY(struct object *) objects = {0};
    NUMBER_MAP_EACH(object, &space->handles)
        ARRAY_PUSH(objects, object);
    ARRAY_SORT(objects, compare_serials);
    ARRAY_EACH(each, objects)
        visit(*each, context);
    ARRAY_FREE(objects);
}

static void drop_all(struct tombstones *tombstones)
{
    ARRAY_EACH(object, tombstones->ring)
        object_drop(*object);
    ARRAY_FREE(tombstones->ring);
}

/* An event holds its command, which holds its kernel, which may hold the event's handle as an
 * argument: contents go first, so that no such ring remains. */
static void unlist(void *object)
{
    object_forget_contents(object);
    object_drop(object);
}

void space_free(struct space *space)
{
    order_free(&space->order);
    ARRAY_EACH(queue, space->busy_queues)
        object_drop(*queue);
    ARRAY_FREE(space->busy_queues);
    command_drop(space->crossing);
    map_clear(&space->default_queues, unlist);
    map_clear(&space->device_contexts, unlist);
    number_map_clear(&space->handles, unlist);
    while (RB_ROOT(&space->allocations))
        object_drop(RB_REMOVE(allocation_tree, &space->allocations, RB_ROOT(&space->allocations)));
    drop_all(&space->released);
    drop_all(&space->freed);
    map_clear(&space->readers, free);
    map_clear(&space->queue_numbers, NULL);
    ARRAY_FREE(space->nouns);
    free(space);
}
