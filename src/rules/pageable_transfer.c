#include "rules/phrases.h"

enum { LARGE = 1 << 20, WORTH_COUNTING = 64 << 10, REPEATS = 16, MAPPED_LIMIT = 64 };

/* The latest mappings' host ranges. Programs map a buffer once to have pinned memory. */
struct state {
    struct region mapped[MAPPED_LIMIT];
    size_t next;
};

static bool is_pinned(const struct state *state, const struct access *host)
{
    for (size_t i = 0; i < MAPPED_LIMIT; i++)
        if (regions_overlap(&state->mapped[i], &host->region))
            return true;
    return host->object != NULL;
}

static void after(struct check *check, const struct action *action)
{
    struct state *state = check->state;
    const struct effect *maps = function_effect(action->call->function, VERB_MAPS);
    if (maps && action->accesses.count && action_succeeds(action))
        state->mapped[state->next++ % MAPPED_LIMIT] =
            region_flat(effect_number(action->call, maps, KEY_POINTER),
                        region_size(&action->accesses.items[0].region));
    const struct work *copy = action_copy(action);
    if (!copy || copy->bytes < WORTH_COUNTING ||
        (copy->direction != HOST_TO_DEVICE && copy->direction != DEVICE_TO_HOST))
        return;
    bool is_upload = copy->direction == HOST_TO_DEVICE;
    const struct access *host = action_range(action, is_upload ? ACCESS_READ : ACCESS_WRITE);
    if (!host || is_pinned(state, host))
        return;
    struct finding *finding =
        check_report(check, (struct report){.origin = origin_of(action->call),
                                            .bytes = copy->bytes,
                                            .time = action_copy_time(action),
                                            .weight = copy->bytes >= LARGE ? 1 : 1.0 / REPEATS});
    if (!finding)
        return;
    struct text message = {0};
    text_format(&message, "%s copies ", action->call->function->name);
    text_size(&message, copy->bytes);
    text_format(&message,
                " %s host memory that is not pinned, which is slow on a device with its own memory",
                is_upload ? "from" : "to");
    finding_say(finding, &message);
}

const struct rule rule_pageable_transfer = {
    .id = "pageable-transfer",
    .severity = SEVERITY_ADVICE,
    .summary = "large or repeated copies with host memory that is not pinned",
    .explanation = "A device with its own memory copies ordinary host memory through a staging "
                   "buffer, and cannot overlap that with the host's work. It is reported for one "
                   "copy of 1 MiB, or 16 of 64 KiB, from one line. Host allocations and mapped "
                   "buffers count as pinned.",
    .wrong = "std::vector<float> host(n);\n"
             "queue.memcpy(device, host.data(), bytes);\n",
    .right = "float *host = sycl::malloc_host<float>(n, queue);\n"
             "queue.memcpy(device, host, bytes);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(READS) | VERB_BIT(WRITES) | VERB_BIT(MAPS),
    .state_size = sizeof(struct state),
    .after = after,
};
