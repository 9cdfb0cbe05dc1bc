#include "views/diff/parting.h"

#include "base/hash.h"
#include "text/escape.h"
#include "views/log_values.h"
#include "views/scalar.h"

/* One thread's calls. */
struct trail {
    struct thread_rank rank;
    struct strand steps; /* of the old run: the hash of the function, above that of the call */
    uint64_t position;   /* in this pass */
};

static uint64_t hash_object(const struct object *object, uint64_t offset)
{
    return hash_mix(hash_text(object->number, object->noun), offset);
}

/* An address may travel as an integer or as bytes, and is another in each run. */
static uint64_t hash_word(const struct action *action, uint64_t word)
{
    const struct object *memory = space_find_address(action->space, word);
    if (memory && !memory->is_released)
        return hash_object(memory, word - memory->handle);
    return word >> 40 && !(word >> 48) ? UINT64_MAX : word;
}

static uint64_t hash_value(struct value_printer *printer, const struct value *value)
{
    const struct object *object = log_object_of(printer, value);
    if (object)
        return hash_object(object, value_is_address(value) ? value->number - object->handle : 0);
    uint64_t hash = value->kind, word;
    struct value key, item;
    switch (value->kind) {
    case VALUE_SCALAR:
        if (value->type->kind == TYPE_HANDLE || value->type->kind == TYPE_POINTER)
            return value->number != 0;
        return value->number >> 32 ? hash_word(printer->action, value->number) : value->number;
    case VALUE_BYTES:
        if (value_is_word(value, &word))
            return word >> 32 ? hash_word(printer->action, word) : word;
        /* A struct that a kernel is given has addresses and padding in it; a program has none. */
        if (!action_does(printer->action, VERB_CREATES))
            return value->bytes.size;
        return hash_bytes(hash, value->bytes.data, value->bytes.size);
    case VALUE_STRING:
        return hash_bytes(hash, value->bytes.data, value->bytes.size);
    default:
        for (size_t at = 0; ++printer->items < ITEM_LIMIT && value_next(value, &at, &key, &item);) {
            if (value->kind == VALUE_MAP)
                hash = hash_mix(hash, hash_value(printer, &key));
            hash = hash_mix(hash, hash_value(printer, &item));
        }
        return hash;
    }
}

static uint64_t hash_param(const struct action *action, const struct member *param)
{
    static const struct view_options options;
    if (param->is_output)
        return call_number(action->call, param) != 0;
    struct value value = call_value(action->call, param);
    return hash_value(&(struct value_printer){&options, action, 0}, &value);
}

static uint32_t hash_call(const struct action *action)
{
    const struct call *call = action->call;
    uint64_t hash = hash_text(call->status, call->function->name);
    ARRAY_EACH(param, call->function->params)
        hash = hash_mix(hash, hash_param(action, param));
    return (uint32_t)(hash ^ hash >> 32);
}

static char *call_text(const struct action *action, bool shows_all)
{
    const struct call *call = action->call;
    struct text text = {0};
    struct view_options options = {.out = &text, .shows_all = shows_all};
    struct value_printer printer = {&options, action, 0};
    const char *separator = "";
    text_safe(&text, call->function->name);
    text_char(&text, '(');
    ARRAY_EACH(param, call->function->params) {
        if (param == call->function->status)
            continue;
        struct value value = call_value(call, param);
        text_format(&text, "%s%s=", separator, param->name);
        log_value(&printer, &value);
        separator = ", ";
    }
    text_char(&text, ')');
    if (call->status) {
        text_add(&text, " = ");
        text_constant(&text, call->function->schema->status, call_status(call));
    }
    return text_take(&text);
}

static void keep_call(struct parting *parting, enum side side, const struct action *action)
{
    const struct call *call = action->call;
    struct process *process = call->thread->process;
    struct parted_call *kept = &parting->calls[side];
    parting->places[side] = places_new(parting->frames);
    *kept = (struct parted_call){
        .function = memory_string(call->function->name),
        .text = call_text(action, false),
        .whole_text = call_text(action, true),
        .pid = process->control.pid,
        .tid = call->thread->tid,
        .sequence = call->sequence,
        .time = call->begin,
        .location = places_find(parting->places[side], process, call->stack, call->site)->location,
    };
    const struct parted_call *new = &parting->calls[SIDE_NEW];
    bool is_alike = side == SIDE_OLD && new->function && !strcmp(new->function, kept->function);
    ARRAY_EACH(param, call->function->params) {
        ARRAY_PUSH(kept->hashes, hash_param(action, param));
        if (is_alike && !parting->parameter &&
            param->index < new->hashes.count &&new->hashes.items[param->index] !=
                ARRAY_LAST(kept->hashes))
            parting->parameter = memory_string(param->name);
    }
}

static struct trail *trail_of(struct parting *parting, const struct thread *thread)
{
    const uint64_t key[] = {(uintptr_t)thread->process, thread->number};
    struct trail **own = (struct trail **)map_slot(&parting->by_thread, key, sizeof key);
    if (*own)
        return *own;
    struct thread_rank **last =
        (struct thread_rank **)map_slot_number(&parting->by_process, key[0]);
    if (!*last) {
        *last = NEW(struct thread_rank);
        (*last)->process = map_count(&parting->by_process);
    }
    (*last)->thread++;
    struct trail **trail = (struct trail **)map_slot(&parting->trails, *last, sizeof **last);
    if (!*trail) {
        *trail = NEW(struct trail);
        (*trail)->rank = **last;
    }
    (*trail)->position = 0;
    return *own = *trail;
}

static uint32_t name_hash(const struct function *function)
{
    return (uint32_t)hash_text(0, function->name);
}

/* How often a program polls depends on timing. */
static bool is_compared(const struct parting *parting, const struct call *call)
{
    if (call->is_beneath || call->is_left_out)
        return false;
    const struct effect *polls = function_effect(call->function, VERB_POLLS);
    return !(polls && effect_holds(call, polls)) &&
           (parting->pass == PASS_LEARN_OLD || !map_count(&parting->folded) ||
            !map_get_number(&parting->folded, name_hash(call->function)));
}

/* A function whose repeats were only counted is recorded now and then, so it is left out. */
static void learn_folded(struct observer *observer, struct process_model *model)
{
    struct parting *parting = (struct parting *)observer;
    if (parting->pass == PASS_LEARN_OLD)
        ARRAY_EACH(folded, model->process->folded)
            *map_slot_number(&parting->folded, name_hash(folded->function)) = parting;
}

static bool next_step(struct parting *parting, struct trail *trail, uint32_t *call)
{
    uint64_t step;
    do {
        if (!strand_take(&parting->spool, &trail->steps, &step))
            return false;
    } while (map_get_number(&parting->folded, step >> 32));
    *call = (uint32_t)step;
    return true;
}

static void part_at(struct parting *parting, const struct trail *trail, bool has_old_call)
{
    parting->is_found = true;
    parting->rank = trail->rank;
    parting->equal_calls = trail->position;
    parting->has_old_call = has_old_call;
}

static void compare_call(struct parting *parting, struct trail *trail, const struct action *action)
{
    uint32_t old;
    bool has_old_call = next_step(parting, trail, &old);
    if (has_old_call && old == hash_call(action)) {
        trail->position++;
        parting->equal_calls++;
    } else {
        part_at(parting, trail, has_old_call);
        keep_call(parting, SIDE_NEW, action);
    }
}

static void see_call(struct observer *observer, const struct action *action)
{
    struct parting *parting = (struct parting *)observer;
    const struct call *call = action->call;
    if ((parting->pass == PASS_COMPARE_NEW && parting->is_found) || call->function->is_note)
        return;
    struct trail *trail = trail_of(parting, call->thread);
    if (!is_compared(parting, call))
        return;
    if (parting->pass == PASS_LEARN_OLD) {
        strand_add(&parting->spool, &trail->steps,
                   (uint64_t)name_hash(call->function) << 32 | hash_call(action));
    } else if (parting->pass == PASS_SHOW_OLD) {
        if (trail->position++ == parting->equal_calls &&
            memcmp(&trail->rank, &parting->rank, sizeof trail->rank) == 0)
            keep_call(parting, SIDE_OLD, action);
    } else {
        compare_call(parting, trail, action);
    }
}

void parting_end_pass(struct parting *parting)
{
    struct trail *trail;
    uint32_t old;
    MAP_EACH(trail, &parting->trails)
        if (parting->pass == PASS_COMPARE_NEW && !parting->is_found &&
            next_step(parting, trail, &old))
            part_at(parting, trail, true);
    map_clear(&parting->by_thread, NULL);
    map_clear(&parting->by_process, free);
    parting->pass++;
}

struct parting *parting_new(const struct frame_filter *frames)
{
    struct parting *parting = NEW(struct parting);
    parting->observer =
        (struct observer){.depth = MODEL_OBJECTS, .before = see_call, .process_end = learn_folded};
    parting->frames = frames;
    return parting;
}

static void trail_free(void *trail)
{
    strand_free(&((struct trail *)trail)->steps);
    free(trail);
}

void parting_free(struct parting *parting)
{
    for (enum side side = 0; side < SIDES; side++) {
        free(parting->calls[side].function);
        free(parting->calls[side].text);
        free(parting->calls[side].whole_text);
        ARRAY_FREE(parting->calls[side].hashes);
        if (parting->places[side])
            places_free(parting->places[side]);
    }
    map_clear(&parting->trails, trail_free);
    map_clear(&parting->folded, NULL);
    spool_free(&parting->spool);
    free(parting->parameter);
    free(parting);
}
