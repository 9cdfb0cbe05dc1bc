#include "views/summary/parts.h"

#include "format/recording.h"
#include "text/numbers.h"

/* Names such as "step 41" would grow without end. */
enum { PART_LIMIT = 10000, RANGE_NAME_LIMIT = 1000 };

const char *const split_names[] = {"", "shape", "size", "device", "queue", "range", "context"};

/* The part of the name that was written. */
static struct part *take_part(struct parts *parts)
{
    struct text *name = &parts->name;
    text_char(name, '\0');
    struct part *part = map_get_string(&parts->by_name, name->data);
    const char *key = part || map_count(&parts->by_name) < PART_LIMIT ? name->data : "(others)";
    struct part **slot = part ? &part : (struct part **)map_slot_string(&parts->by_name, key);
    if (!*slot) {
        *slot = NEW(struct part);
        (*slot)->name = memory_string(key);
    }
    name->size = 0;
    return *slot;
}

struct part *parts_named(struct parts *parts, const char *name)
{
    text_add(&parts->name, name);
    return take_part(parts);
}

static void open_range(struct parts *parts, struct label *label)
{
    struct part *outer = label->outer ? label->outer->data : NULL;
    if (outer && strlen(outer->name) > RANGE_NAME_LIMIT)
        outer = NULL;
    if (outer)
        text_format(&parts->name, "%s / ", outer->name);
    text_add(&parts->name, label->name);
    size_t known = map_count(&parts->by_name);
    struct part *part = label->data = take_part(parts);
    if (map_count(&parts->by_name) > known) {
        part->outer = known < PART_LIMIT ? outer : NULL;
        ARRAY_PUSH(parts->ranges, part);
    }
    part->count++;
}

static void close_range(const struct label *label, int64_t time)
{
    struct part *part = label->data;
    part->host_time += time > label->begin ? time - label->begin : 0;
}

struct device *parts_device_named(struct parts *parts, const char *name)
{
    struct device **device = (struct device **)map_slot_string(&parts->devices_by_name, name);
    if (!*device) {
        *device = NEW(struct device);
        (*device)->name = memory_string(name);
    }
    return *device;
}

static struct device **device_slot(struct parts *parts, const struct object *queue)
{
    return (struct device **)recent_slot(
        &parts->recent_queues, &parts->devices_by_queue, (uintptr_t)queue->space->process->process,
        (uintptr_t)queue->space->schema, (uintptr_t)queue->noun, queue->number);
}

/* A device that is no object, as in CUDA, is an ordinal. */
static struct device *device_by_handle(struct parts *parts, const struct object *queue,
                                       uint64_t handle)
{
    const struct object *object = space_find(queue->space, handle, NULL), *context = queue->context;
    struct text name = {0};
    if (object_is(object, ROLE_DEVICE))
        text_format(&name, "device#%lu", object->number);
    else
        text_format(&name, handle > UINT16_MAX ? "device %#lx" : "device %lu", handle);
    if (object_is(context, ROLE_CONTEXT) && context->device == handle && context->device_name)
        text_format(&name, " (%s)", context->device_name);
    text_char(&name, '\0');
    struct device *device = parts_device_named(parts, name.data);
    text_free(&name);
    return device;
}

struct device *parts_device_of(struct parts *parts, const struct object *queue)
{
    if (!queue)
        return parts_device_named(parts, "device");
    queue = object_innermost(queue);
    struct device **device = device_slot(parts, queue);
    if (!*device)
        *device = object_is(queue->context, ROLE_CONTEXT)
                      ? device_by_handle(parts, queue, queue->context->device)
                      : parts_device_named(parts, "device");
    return *device;
}

static void learn_of_queues(struct parts *parts, const struct action *action)
{
    const struct effect *creates = function_effect(action->call->function, VERB_CREATES);
    uint64_t handle;
    ARRAY_EACH(made, action->made)
        if (object_is(*made, ROLE_QUEUE))
            *device_slot(parts, *made) =
                creates && operand_number(action->call, creates->operands[KEY_DEVICE], &handle)
                    ? device_by_handle(parts, *made, handle)
                    : NULL;
}

static void learn_device_name(struct parts *parts, const struct action *action)
{
    const struct effect *describes = function_effect(action->call->function, VERB_DESCRIBES);
    const struct object *queue = action_object(action, describes->subject);
    char *model = object_is(queue, ROLE_QUEUE)
                      ? operand_string(action->call, describes->operands[KEY_NAME])
                      : NULL;
    if (model && *model && !strchr(parts_device_of(parts, queue)->name, '(')) {
        char *name = memory_format("%s (%s)", parts_device_of(parts, queue)->name, model);
        *device_slot(parts, queue) = parts_device_named(parts, name);
        free(name);
    }
    free(model);
}

void parts_learn(struct parts *parts, const struct action *action)
{
    if (action->made.count)
        learn_of_queues(parts, action);
    if (action_does(action, VERB_DESCRIBES))
        learn_device_name(parts, action);
    if (parts->split != SPLIT_RANGE)
        return;
    struct label_event event = labels_feed(&parts->labels, action);
    if (event.kind == LABEL_OPENED)
        open_range(parts, event.label);
    else if (event.kind == LABEL_CLOSED)
        close_range(event.label, action->call->begin);
}

void parts_end_process(struct parts *parts, const struct process *process, int64_t time)
{
    for (struct label *label; (label = labels_close_next(&parts->labels, process));)
        close_range(label, time);
}

/* "64x64". Ones at the end say nothing, and only some APIs give them. */
static void text_extent(struct text *out, const uint64_t sizes[3])
{
    size_t count = sizes[2] > 1 ? 3 : sizes[1] > 1 ? 2 : 1;
    for (size_t i = 0; i < count; i++)
        text_format(out, "%s%lu", i ? "x" : "", sizes[i]);
}

void text_shape(struct text *out, const struct launch_shape *shape)
{
    text_extent(out, shape->global);
    if (shape->local[0]) {
        text_add(out, " / ");
        text_extent(out, shape->local);
    }
}

static struct part *part_of_launch(struct parts *parts, const struct action *action)
{
    struct text *name = &parts->name;
    struct launch_shape shape = action_shape(action);
    uint64_t items = shape.global[0];
    if (!items)
        return NULL;
    for (size_t i = 1; i < 3 && shape.global[i]; i++)
        items = saturated_product(items, shape.global[i]);
    if (parts->split == SPLIT_SIZE) {
        text_count(name, items);
        text_format(name, " item%s", plural(items));
        return take_part(parts);
    }
    text_shape(name, &shape);
    return take_part(parts);
}

void text_numbered(struct text *out, const struct object *object)
{
    const struct process *process = object->space->process->process;
    text_format(out, "%s#%lu", object->noun, object->number);
    const struct launch_page *launch = &process->launch->page;
    if (launch->rank >= 0 ? launch->pid != process->control.pid
                          : process->recording->processes.count > 1)
        text_format(out, " of %d", process->control.pid);
    if (launch->rank >= 0)
        text_format(out, " of rank %d", launch->rank);
}

static struct part *part_of_object(struct parts *parts, const struct object *object)
{
    if (!object)
        return NULL;
    text_numbered(&parts->name, object);
    return take_part(parts);
}

struct part *parts_of_action(struct parts *parts, const struct action *action)
{
    const struct label *label;
    switch (parts->split) {
    case SPLIT_SHAPE:
    case SPLIT_SIZE:
        return action_does(action, VERB_LAUNCHES) ? part_of_launch(parts, action) : NULL;
    case SPLIT_DEVICE:
        text_add(&parts->name, parts_device_of(parts, action->queue)->name);
        return take_part(parts);
    case SPLIT_QUEUE:
        return part_of_object(parts, action->queue);
    case SPLIT_CONTEXT:
        return part_of_object(parts, action->queue ? action->queue->context : NULL);
    case SPLIT_RANGE:
        label = labels_innermost(&parts->labels, action->call->thread);
        return label ? label->data : NULL;
    default:
        return NULL;
    }
}

struct part *parts_of_bytes(struct parts *parts, struct part *of_action, uint64_t bytes)
{
    if (parts->split != SPLIT_SIZE || !bytes)
        return of_action;
    text_size(&parts->name, bytes);
    return take_part(parts);
}

struct device *parts_note_work(struct parts *parts, struct device *device)
{
    if (!device->has_worked)
        ARRAY_PUSH(parts->devices, device);
    device->has_worked = true;
    return device;
}

static int compare_ranges(const void *first, const void *second)
{
    return strcmp((*(struct part *const *)first)->name, (*(struct part *const *)second)->name);
}

void parts_settle(struct parts *parts)
{
    ARRAY_SORT(parts->ranges, compare_ranges);
}

static void part_free(void *part)
{
    free(((struct part *)part)->name);
    free(part);
}

static void device_free(void *pointer)
{
    struct device *device = pointer;
    free(device->name);
    free(device);
}

void parts_free(struct parts *parts)
{
    map_clear(&parts->by_name, part_free);
    map_clear(&parts->devices_by_name, device_free);
    map_clear(&parts->devices_by_queue, NULL);
    labels_free(&parts->labels);
    text_free(&parts->name);
    ARRAY_FREE(parts->ranges);
    ARRAY_FREE(parts->devices);
}
