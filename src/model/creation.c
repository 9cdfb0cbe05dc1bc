#include "model/creation.h"

#include "base/hash.h"
#include "model/arguments.h"
#include "model/contexts.h"
#include "model/spirv.h"

static void describe_memory(struct object *object, const struct call *call,
                            const struct effect *effect)
{
    struct memory_state *memory = &object->memory;
    memory->size = effect_number(call, effect, KEY_SIZE);
    memory->is_image = strcmp(object->noun, "image") == 0;
    memory->is_read_only = effect_number(call, effect, KEY_READ_ONLY);
    memory->is_host_visible = effect_number(call, effect, KEY_HOST_VISIBLE);
    memory->is_write_combined = effect_number(call, effect, KEY_WRITE_COMBINED);
    if (effect_number(call, effect, KEY_USES_HOST)) {
        struct memory_extras *extras = object_extras(object);
        extras->host = effect_number(call, effect, KEY_HOST);
        struct object *backing = space_find_address(object->space, extras->host);
        extras->backing = backing && !backing->is_released ? object_hold(backing) : NULL;
    }
    if (memory->is_image) {
        uint64_t *pixels = object_extras(object)->pixels;
        uint64_t depth = effect_number(call, effect, KEY_DEPTH),
                 layers = effect_number(call, effect, KEY_LAYERS);
        pixels[0] = effect_number(call, effect, KEY_WIDTH);
        pixels[1] = effect_number(call, effect, KEY_HEIGHT);
        pixels[2] = depth > layers ? depth : layers;
    } else if (object_is(object->parent, ROLE_MEMORY)) {
        memory->start = effect_number(call, effect, KEY_OFFSET);
        memory->is_read_only |= object->parent->memory.is_read_only;
        memory->is_host_visible = object->parent->memory.is_host_visible;
    }
}

static uint64_t hash_value(uint64_t hash, const struct value *value)
{
    struct value item;
    if (value->kind != VALUE_LIST)
        return hash_bytes(hash, value->bytes.data, value->bytes.size);
    for (size_t position = 0; value_next(value, &position, NULL, &item);)
        hash = hash_value(hash, &item);
    return hash;
}

static void describe_program(struct object *object, const struct call *call,
                             const struct effect *effect)
{
    struct value source;
    if (!operand_value(call, effect->operands[KEY_SOURCE], &source))
        return;
    object->program = (struct program_state){hash_value(0, &source), source.kind != VALUE_BYTES};
    if (source.kind == VALUE_BYTES && !object->is_beneath)
        spirv_find_readers(source.bytes, &object->space->readers);
}

static uint64_t find_readers(const struct object *kernel)
{
    if (!kernel->kernel.name || !object_is(kernel->parent, ROLE_PROGRAM) ||
        kernel->parent->program.is_text)
        return 0;
    const uint64_t *readers = map_get_string(&kernel->space->readers, kernel->kernel.name);
    return readers ? *readers : 0;
}

static void describe_kernel(struct object *object, const struct action *action,
                            const struct effect *effect)
{
    struct object *like = action_object(action, effect->operands[KEY_LIKE]);
    if (!object_is(like, ROLE_KERNEL)) {
        object->kernel.name = operand_string(action->call, effect->operands[KEY_NAME]);
        object->kernel.readers = find_readers(object);
        return;
    }
    object->kernel.name = memory_string(like->kernel.name);
    arguments_copy(&object->kernel, &like->kernel);
    if (!object->parent)
        object->parent = object_hold(like->parent);
}

static void describe_queue(struct queue_state *queue, const struct call *call,
                           const struct effect *effect)
{
    queue->is_out_of_order = effect_number(call, effect, KEY_OUT_OF_ORDER);
    queue->starts_in_order = effect_number(call, effect, KEY_STARTS_IN_ORDER);
    queue->is_deferred = effect_number(call, effect, KEY_DEFERRED);
    queue->is_synchronous = effect_number(call, effect, KEY_SYNCHRONOUS);
    queue->sharing =
        effect_number(call, effect, KEY_FOLLOWS_DEFAULT) ? FOLLOWS_DEFAULT : STANDS_ALONE;
}

static void describe_event(struct object *event, const struct effect *effect)
{
    event->is_blank =
        effect_says(effect, KEY_KIND, "latch") || effect_says(effect, KEY_KIND, "reused");
    event->is_latch = effect_says(effect, KEY_KIND, "latch") &&
                      !(object_is(event->parent, ROLE_OTHER) && event->parent->has_reused_events);
}

/* The lower API's facts, such as an image's size, serve the object that it was made for. */
static void adopt_native(struct object *object, struct object *native)
{
    if (!native || native->type->role != object->type->role || native->space == object->space ||
        object->native || object_is(object, ROLE_EVENT))
        return;
    object->native = object_hold(native);
    native->wrapper = object;
    if (object_is(object, ROLE_QUEUE) && object->is_shared)
        object->queue.is_out_of_order = native->queue.is_out_of_order;
    if (object_is(object, ROLE_MEMORY) && object->memory.is_image && native->memory.extras) {
        object->memory.size = native->memory.size;
        object_extras(object)->element_size = native->memory.extras->element_size;
    }
}

static void describe(struct object *object, const struct action *action,
                     const struct effect *effect)
{
    const struct call *call = action->call;
    object->parent = object_hold(action_object(action, effect->operands[KEY_PARENT]));
    if (object_is(object, ROLE_MEMORY))
        describe_memory(object, call, effect);
    else if (object_is(object, ROLE_KERNEL))
        describe_kernel(object, action, effect);
    else if (object_is(object, ROLE_CONTEXT))
        object->device = effect_number(call, effect, KEY_DEVICE);
    else if (object_is(object, ROLE_QUEUE))
        describe_queue(&object->queue, call, effect);
    else if (object_is(object, ROLE_EVENT))
        describe_event(object, effect);
    else if (object_is(object, ROLE_OTHER))
        object->has_reused_events = effect_says(effect, KEY_KIND, "reused");
    else if (object_is(object, ROLE_PROGRAM))
        describe_program(object, call, effect);
    object->is_shared = effect->operands[KEY_NATIVE] != NULL;
    struct object *native =
        space_find_below(action->space, effect_number(call, effect, KEY_NATIVE));
    adopt_native(object, native);
    /* From here on both APIs retain and release it. */
    if (native)
        native->is_shared = true;
}

static struct object *begin_object(struct action *action, const struct object_type *type,
                                   const char *noun, uint64_t handle)
{
    const struct call *call = action->call;
    struct object *object = space_new_object(action->space, type, noun, handle);
    object->made = origin_of(call);
    object->references = 1;
    object->own_references = !call->is_beneath;
    object->is_beneath = call->is_beneath;
    ARRAY_PUSH(action->made, object);
    return object;
}

static void set_context(struct object *object, const struct action *action,
                        const struct effect *effect)
{
    struct object *context = effect->operands[KEY_IN_CURRENT]
                                 ? contexts_current(action)
                                 : action_object(action, effect->operands[KEY_CONTEXT]);
    struct object *elder = object->parent                     ? object->parent
                           : object->type == &allocation_type ? NULL
                                                              : action->queue;
    object->context = object_hold(context || !elder ? context : elder->context);
}

/* Nothing tells when a lent object has ended, so its handle may have come to name another. */
static bool is_same_loan(const struct action *action, const struct effect *effect,
                         const struct object *known)
{
    if (known->is_released || !known->type->dependent)
        return !known->is_released;
    const struct object *like = action_object(action, effect->operands[KEY_LIKE]);
    const struct object *parent =
        like ? like->parent : action_object(action, effect->operands[KEY_PARENT]);
    char *given = operand_string(action->call, effect->operands[KEY_NAME]);
    const char *name = like ? like->kernel.name : given;
    bool is_same = (!parent || known->parent == parent) &&
                   (!name || (known->kernel.name && strcmp(known->kernel.name, name) == 0));
    free(given);
    return is_same;
}

static void make_objects(struct action *action, const struct effect *effect)
{
    const struct object_type *type = operand_object_type(effect->subject);
    struct numbers handles = operand_numbers(action->call, effect->subject);
    for (uint64_t handle; type && numbers_next(&handles, &handle);) {
        struct object *known = space_find(action->space, handle, type);
        if (!handle || (effect->verb == VERB_LENDS && known && is_same_loan(action, effect, known)))
            continue;
        struct object *object = begin_object(action, type, effect_noun(effect), handle);
        object->is_borrowed = effect->verb == VERB_LENDS;
        describe(object, action, effect);
        set_context(object, action, effect);
    }
}

/* An event keeps its queue alive. */
static void make_event(struct action *action, const struct effect *effect)
{
    const struct object_type *type = operand_object_type(effect->operands[KEY_SIGNALS]);
    uint64_t handle = effect_number(action->call, effect, KEY_SIGNALS);
    if (!type || !handle)
        return;
    struct object *event = begin_object(action, type, type->noun, handle);
    event->parent = object_hold(action->queue);
    if (object_is(event, ROLE_EVENT)) {
        event->maker_thread = action->call->thread->number;
        event->maker_sequence = action->call->sequence;
    }
    set_context(event, action, effect);
}

static void make_allocation(struct action *action, const struct effect *effect)
{
    uint64_t address;
    if (!operand_number(action->call, effect->subject, &address) || !address)
        return;
    /* What a recipe allocates comes and goes with its runs. */
    bool is_borrowed = effect->operands[KEY_BORROWED] || action->is_stored;
    const struct object *known = is_borrowed ? space_find_address(action->space, address) : NULL;
    if (known && !known->is_released && known->handle == address &&
        known->memory.size == effect_number(action->call, effect, KEY_SIZE))
        return;
    if (is_borrowed && !effect_number(action->call, effect, KEY_SIZE))
        space_forget_freed(action->space);
    struct object *object = begin_object(action, &allocation_type, allocation_type.noun, address);
    object->is_borrowed = is_borrowed;
    object->is_runtimes = action->thread->tasks > 0;
    object->memory = (struct memory_state){
        .kind = effect_says(effect, KEY_KIND, "host") || effect_says(effect, KEY_KIND, "registered")
                    ? MEMORY_HOST
                : effect_says(effect, KEY_KIND, "shared") ? MEMORY_SHARED
                                                          : MEMORY_DEVICE,
        .is_allocation = true,
        .is_registered = effect_says(effect, KEY_KIND, "registered"),
        .is_mapping = effect_says(effect, KEY_KIND, "mapping"),
        .is_stream_ordered = action_does(action, VERB_ENQUEUES),
        .is_host_visible = effect_number(action->call, effect, KEY_HOST_VISIBLE),
        .start = address,
        .size = effect_number(action->call, effect, KEY_SIZE),
    };
    object->memory.extent = object->memory.size;
    set_context(object, action, effect);
    if (object->memory.is_stream_ordered && !is_borrowed)
        ARRAY_PUSH(action->accesses,
                   (struct access){.mode = ACCESS_WRITE,
                                   .route = BY_ALLOCATION,
                                   .is_address = true,
                                   .object = object_hold(object),
                                   .region = region_flat(address, object->memory.size)});
}

/* A runtime may return a handle along with an error. The program need not release it, but may. */
static void forget_refused(const struct action *action, const struct effect *effect)
{
    struct object *old =
        effect->verb == VERB_CREATES ? action_object(action, effect->subject) : NULL;
    if (old && old->is_released)
        space_forget(old);
}

void creation_prepare(struct action *action)
{
    ARRAY_EACH(effect, action->call->function->meaning->effects) {
        const struct member *subject = operand_member(effect->subject);
        if (!action_succeeds(action) && !(subject && subject->always))
            forget_refused(action, effect);
        else if ((effect->verb == VERB_CREATES || effect->verb == VERB_LENDS) &&
                 effect_holds(action->call, effect))
            make_objects(action, effect);
        else if (effect->verb == VERB_ENQUEUES || effect->verb == VERB_APPENDS)
            make_event(action, effect);
        else if (effect->verb == VERB_ALLOCATES && effect_holds(action->call, effect))
            make_allocation(action, effect);
    }
}

void creation_finish(struct action *action)
{
    ARRAY_EACH(each, action->made) {
        struct object *object = *each;
        struct object *known = space_find(action->space, object->handle, object->type);
        /* A runtime may give the handle of a living object again, with one more reference. */
        bool is_abandoned = known && known->released.function &&
                            function_does(known->released.function, VERB_ABANDONS);
        if (known && !known->is_released && !is_abandoned && !known->is_borrowed &&
            !known->type->uncounted) {
            known->references += !object->is_borrowed;
            known->own_references += object->is_borrowed ? 0 : object->own_references;
            continue;
        }
        adopt_native(object, action->made_beneath);
        space_add(object);
        struct action *outer =
            action->call->is_beneath ? call_outermost(action->call)->model : NULL;
        if (outer) {
            object_drop(outer->made_beneath);
            outer->made_beneath = object_hold(object);
        }
    }
}
