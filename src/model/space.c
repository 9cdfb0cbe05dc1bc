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
        if (entry->noun == noun || strcmp(entry->noun, noun) == 0)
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

/* A handle that is a small number, and no address, is unique only within its type. */
static uint64_t key_of(uint64_t handle, const struct object_type *type)
{
    enum { SMALL_BITS = 16 };
    return handle >> SMALL_BITS ? handle : (uintptr_t)type << SMALL_BITS | handle;
}

static struct object **handle_slot(struct space *space, uint64_t key)
{
    void **slot = number_map_get(&space->slots, key);
    if (!slot)
        number_map_set(&space->slots, key, slot = map_slot_number(&space->handles, key));
    return (struct object **)slot;
}

static void remove_handle(struct space *space, uint64_t key)
{
    map_remove(&space->handles, &key, sizeof key);
    number_map_remove(&space->slots, key);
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

void space_forget(struct object *object)
{
    if (!object->is_listed)
        return;
    object->is_listed = false;
    if (is_allocation(object))
        RB_REMOVE(allocation_tree, &object->space->allocations, object);
    else
        remove_handle(object->space, key_of(object->handle, object->type));
    mark_released(object);
    object_forget_contents(object);
    object_drop(object);
}

void space_add(struct object *object)
{
    struct space *space = object->space;
    if (is_allocation(object)) {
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
    } else {
        struct object **slot = handle_slot(space, key_of(object->handle, object->type));
        struct object *old = *slot;
        *slot = object;
        if (old) {
            old->is_listed = false;
            mark_released(old);
            object_forget_contents(old);
            object_drop(old);
        }
    }
    if (object_is(object, ROLE_CONTEXT))
        space->context_type = object->type;
    object->is_listed = true;
    begin_life(object_hold(object));
}

static void bury(struct tombstones *tombstones, struct object *object)
{
    if (tombstones->ring.count < SPACE_TOMBSTONE_LIMIT) {
        ARRAY_PUSH(tombstones->ring, object_hold(object));
        return;
    }
    struct object **slot = &tombstones->ring.items[tombstones->oldest++ % SPACE_TOMBSTONE_LIMIT];
    struct object *oldest = *slot;
    *slot = object_hold(object);
    if (oldest->is_released && !oldest->children)
        space_forget(oldest);
    object_drop(oldest);
}

void space_release(struct object *object, struct origin origin)
{
    object->released = origin;
    mark_released(object);
    bury(is_allocation(object) ? &object->space->freed : &object->space->released, object);
}

void space_forget_freed(struct space *space)
{
    ARRAY_EACH(object, space->freed.ring) {
        if ((*object)->is_released)
            space_forget(*object);
        object_drop(*object);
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

struct object *space_find(const struct space *space, uint64_t handle,
                          const struct object_type *type)
{
    struct object **slot = handle ? number_map_get(&space->slots, key_of(handle, type)) : NULL;
    return slot && (!type || (*slot)->type == type) ? *slot : NULL;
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

void space_each(struct space *space, void (*visit)(struct object *, void *), void *context)
{
    struct object *object;
    RB_FOREACH(object, allocation_tree, &space->allocations)
        visit(object, context);
    MAP_EACH(object, &space->handles)
        visit(object, context);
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
    number_map_clear(&space->slots, NULL);
    map_clear(&space->handles, unlist);
    while (RB_ROOT(&space->allocations))
        object_drop(RB_REMOVE(allocation_tree, &space->allocations, RB_ROOT(&space->allocations)));
    drop_all(&space->released);
    drop_all(&space->freed);
    map_clear(&space->readers, free);
    map_clear(&space->queue_numbers, NULL);
    ARRAY_FREE(space->nouns);
    free(space);
}
