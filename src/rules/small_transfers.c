#include "rules/phrases.h"

enum { SMALL = 4096, MANY = 16, RUNS = 8 };

/* Small copies in one direction, to or from one object. Several runs may be interleaved. */
struct run {
    struct object *object;
    enum direction direction;
    uint64_t last_start, length;
    struct report held[MANY - 1]; /* until the run is long enough */
};

struct state {
    struct run runs[RUNS];
    size_t next;
};

static void end_runs(struct check *check)
{
    struct state *state = check->state;
    for (size_t i = 0; i < RUNS; i++) {
        object_drop(state->runs[i].object);
        state->runs[i].object = NULL;
    }
}

static struct run *run_for(struct state *state, const struct access *device,
                           enum direction direction)
{
    for (struct run *run = state->runs; run < state->runs + RUNS; run++) {
        if (run->object != device->object || run->direction != direction)
            continue;
        /* The same bytes again are news each time, which no single copy could bring. */
        if (run->last_start == device->region.start)
            run->length = 0;
        return run;
    }
    struct run *run = &state->runs[state->next++ % RUNS];
    object_drop(run->object);
    run->object = object_hold(device->object);
    run->direction = direction;
    run->length = 0;
    return run;
}

static void report(struct check *check, const struct run *run, struct report copy)
{
    struct finding *finding = check_report(check, copy);
    if (!finding)
        return;
    struct text message = {0};
    text_format(&message, "%s copies ", copy.origin.function->name);
    text_size(&message, copy.bytes);
    text_format(&message, " at a time, %s ", run->direction == DEVICE_TO_HOST ? "from" : "to");
    text_object_with_kind(&message, run->object);
    text_add(&message, "; one copy could do it all");
    finding_say(finding, &message);
}

static void before(struct check *check, const struct action *action)
{
    const struct work *copy = action_copy(action);
    if (action_does(action, VERB_LAUNCHES) || action_does(action, VERB_RUNS))
        end_runs(check);
    if (!copy || copy->bytes > SMALL)
        return;
    const struct access *device =
        action_range(action, copy->direction == DEVICE_TO_HOST ? ACCESS_READ : ACCESS_WRITE);
    if (!device || !device->object)
        return;
    struct run *run = run_for(check->state, device, copy->direction);
    struct report own = {
        .origin = origin_of(action->call), .bytes = copy->bytes, .time = action_time(action)};
    run->last_start = device->region.start;
    if (++run->length < MANY) {
        run->held[run->length - 1] = own;
        return;
    }
    for (size_t i = 0; run->length == MANY && i < COUNT_OF(run->held); i++)
        report(check, run, run->held[i]);
    report(check, run, own);
}

const struct rule rule_small_transfers = {
    .id = "small-transfers",
    .severity = SEVERITY_ADVICE,
    .summary = "many small copies that one would replace",
    .explanation = "Each copy has a fixed cost of microseconds, far more than a few kilobytes take"
                   " to move. It is reported for 16 or more copies of at most 4 KiB, to or from "
                   "different parts of one buffer or allocation, with no kernel between them.",
    .wrong = "for (int i = 0; i < n; i++)\n"
             "    queue.memcpy(device + i, host + i, sizeof(int));\n",
    .right = "queue.memcpy(device, host, n * sizeof(int));\n",
    .verbs = VERB_BIT(ENQUEUES),
    .state_size = sizeof(struct state),
    .before = before,
    .at_end = end_runs,
};
