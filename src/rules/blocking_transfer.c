#include "rules/phrases.h"

/* The last command, if it was a blocking transfer. */
struct state {
    struct origin origin;
    struct object *queue;
    uint32_t thread;
    enum direction direction;
    struct region host;
    uint64_t time;
};

static const struct access *host_side(const struct action *action)
{
    const struct work *copy = action_copy(action);
    if (!copy || (copy->direction != HOST_TO_DEVICE && copy->direction != DEVICE_TO_HOST))
        return NULL;
    return action_range(action, copy->direction == HOST_TO_DEVICE ? ACCESS_READ : ACCESS_WRITE);
}

static bool is_blocking(const struct action *action)
{
    /* A staged copy would hold the host up all the same. */
    return effect_number(action->call, function_effect(action->call->function, VERB_ENQUEUES),
                         KEY_BLOCKING) &&
           !host_side(action)->is_staged;
}

static bool was_needless(const struct state *last, const struct action *next)
{
    const struct access *host = host_side(next);
    /* The same host memory again means that the host uses it in between. */
    if (last->queue != next->queue || last->thread != next->call->thread->number ||
        (host && regions_overlap(&host->region, &last->host)))
        return false;
    return last->direction == HOST_TO_DEVICE ||
           (host && host->mode == ACCESS_WRITE && is_blocking(next));
}

static void report(struct check *check, const struct state *last)
{
    struct finding *finding = check_report(check, (struct report){.origin = last->origin,
                                                                  .bytes = region_size(&last->host),
                                                                  .time = last->time});
    if (!finding)
        return;
    struct text message = {0};
    text_format(&message, "%s blocks, though the next command on ", last->origin.function->name);
    text_object(&message, last->queue);
    text_add(&message, " follows it anyway");
    finding_say(finding, &message);
}

static void forget(struct check *check)
{
    struct state *last = check->state;
    object_drop(last->queue);
    last->queue = NULL;
}

static void before(struct check *check, const struct action *action)
{
    struct state *last = check->state;
    if (!action->command || space_is_driven(action->space))
        return;
    if (last->queue && was_needless(last, action))
        report(check, last);
    forget(check);
    const struct access *host = host_side(action);
    if (host && is_blocking(action) && !action->queue->queue.is_out_of_order &&
        !action->queue->is_earlier)
        *last = (struct state){origin_of(action->call),
                               object_hold(action->queue),
                               action->call->thread->number,
                               action_copy(action)->direction,
                               host->region,
                               action_time(action)};
}

const struct rule rule_blocking_transfer = {
    .id = "blocking-transfer",
    .severity = SEVERITY_ADVICE,
    .summary = "a blocking transfer that need not block",
    .explanation = "On an in-order queue the next command follows an upload anyway, and of two "
                   "downloads in a row only the last must block. Without blocking, the host must "
                   "leave the memory alone until a later wait.",
    .wrong = "clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, host, ...);\n"
             "clEnqueueNDRangeKernel(queue, kernel, ...);\n",
    .right = "clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, host, ...);\n"
             "clEnqueueNDRangeKernel(queue, kernel, ...);\n",
    .needs = NEEDS_EVERY_CALL,
    .verbs = VERB_BIT(ENQUEUES),
    .state_size = sizeof(struct state),
    .before = before,
    .at_end = forget,
};
