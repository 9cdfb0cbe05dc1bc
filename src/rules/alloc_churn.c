#include "rules/phrases.h"

enum { REPEATS = 10 };

/* For each place that allocates: the last of its allocations that was freed. */
struct freed {
    uint64_t size, time;
    struct origin origin;
};

struct state {
    struct map freed;
    uint64_t last_key[2]; /* a loop asks for one place again and again */
    struct freed *last;
};

static struct freed *freed_from(struct check *check, const struct object *object)
{
    struct state *state = check->state;
    const uint64_t key[] = {(uintptr_t)object->made.function,
                            (uint64_t)object->made.stack << 32 | object->made.site};
    if (state->last && memcmp(key, state->last_key, sizeof key) == 0)
        return state->last;
    void **slot = map_slot(&state->freed, key, sizeof key);
    memcpy(state->last_key, key, sizeof key);
    return state->last = *slot ? *slot : (*slot = NEW(struct freed));
}

/* A buffer on the host's own memory, or a part of another, allocates nothing. */
static bool has_own_storage(const struct object *object)
{
    return object_is(object, ROLE_MEMORY) && object->memory.size && !object->parent &&
           !object->is_runtimes && !object->is_borrowed && !object->memory.is_stream_ordered &&
           !(object->memory.extras && object->memory.extras->host);
}

static void see_made(struct check *check, const struct action *action, struct object *object)
{
    struct freed *freed = freed_from(check, object);
    if (freed->size != object->memory.size)
        return;
    freed->size = 0;
    struct finding *finding =
        check_report(check, (struct report){.origin = object->made,
                                            .bytes = object->memory.size,
                                            .time = action_time(action) + freed->time,
                                            .weight = 1.0 / REPEATS});
    if (!finding)
        return;
    struct text message = {0};
    text_format(&message, "%s allocates ", action->call->function->name);
    text_size(&message, object->memory.size);
    text_add(&message, " again each time that it was freed; one allocation could be kept");
    finding_relate(check, finding, "freed", freed->origin, NULL);
    finding_say(finding, &message);
}

static void after(struct check *check, const struct action *action)
{
    ARRAY_EACH(drop, action->drops)
        if (drop->took_effect && drop->object->is_released && has_own_storage(drop->object))
            *freed_from(check, drop->object) = (struct freed){
                drop->object->memory.size, action_time(action), origin_of(action->call)};
    ARRAY_EACH(object, action->made)
        if (has_own_storage(*object))
            see_made(check, action, *object);
}

static void at_end(struct check *check)
{
    map_clear(&((struct state *)check->state)->freed, free);
}

const struct rule rule_alloc_churn = {
    .id = "alloc-churn",
    .severity = SEVERITY_ADVICE,
    .summary = "the same allocation made and freed again and again",
    .explanation = "Allocating device memory is slow, and freeing it may wait for the device. It "
                   "is reported when one line allocates, 10 times or more, the size that it last "
                   "had freed.",
    .wrong = "for (int step = 0; step < steps; step++) {\n"
             "    float *scratch = sycl::malloc_device<float>(n, queue);\n"
             "    advance(scratch);\n"
             "    sycl::free(scratch, queue);\n"
             "}\n",
    .right = "float *scratch = sycl::malloc_device<float>(n, queue);\n"
             "for (int step = 0; step < steps; step++)\n"
             "    advance(scratch);\n"
             "sycl::free(scratch, queue);\n",
    .verbs = VERB_BIT(ALLOCATES) | VERB_BIT(FREES) | VERB_BIT(CREATES) | VERB_BIT(RELEASES) |
             VERB_BIT(DESTROYS),
    .state_size = sizeof(struct state),
    .after = after,
    .at_end = at_end,
};
