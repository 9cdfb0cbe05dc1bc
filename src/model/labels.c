#include "model/labels.h"

/* Names a thread by its number, or a range by its id. */
struct scoped_number {
    const struct process *process;
    uint64_t number;
};

struct thread_labels {
    struct label *innermost;
    unsigned depth;
    struct map left_out; /* a domain to the count of its nested ranges that passed the limit */
};

static void label_free(struct label *label)
{
    if (!label)
        return;
    free(label->name);
    free(label->domain);
    free(label);
}

static struct label *spend(struct labels *labels, struct label *label)
{
    label_free(labels->spent);
    return labels->spent = label;
}

static void thread_labels_free(void *pointer)
{
    struct thread_labels *thread = pointer;
    while (thread->innermost) {
        struct label *label = thread->innermost;
        thread->innermost = label->outer;
        label_free(label);
    }
    map_clear(&thread->left_out, free);
    free(thread);
}

static void *find(const struct map *map, const struct process *process, uint64_t number)
{
    struct scoped_number key = {process, number};
    return map_get(map, &key, sizeof key);
}

static void **slot_of(struct map *map, const struct process *process, uint64_t number)
{
    struct scoped_number key = {process, number};
    return map_slot(map, &key, sizeof key);
}

static void forget(struct map *map, const struct process *process, uint64_t number)
{
    struct scoped_number key = {process, number};
    map_remove(map, &key, sizeof key);
}

static char *string_or_empty(const struct call *call, const struct operand *operand)
{
    char *string = operand ? operand_string(call, operand) : NULL;
    return string ? string : memory_string("");
}

static struct label *label_new(const struct call *call, const struct effect *effect)
{
    struct label *label = NEW(struct label);
    *label = (struct label){.name = string_or_empty(call, effect->subject),
                            .domain = string_or_empty(call, effect->operands[KEY_DOMAIN]),
                            .begin = call->begin,
                            .process = call->thread->process,
                            .thread = call->thread->number,
                            .tid = call->thread->tid,
                            .is_nested = !effect->operands[KEY_ID],
                            .id = effect_number(call, effect, KEY_ID)};
    return label;
}

/* Once one is left out, so are those inside it, or the closes would pair wrongly. */
static bool leave_out(struct thread_labels *thread, const struct label *label)
{
    bool is_full = thread->depth == LABEL_DEPTH_LIMIT;
    if (!label->is_nested || (!is_full && !map_get_string(&thread->left_out, label->domain)))
        return is_full;
    uint64_t **count = (uint64_t **)map_slot_string(&thread->left_out, label->domain);
    if (!*count)
        *count = NEW(uint64_t);
    ++**count;
    return true;
}

static bool close_left_out(struct thread_labels *thread, const char *domain)
{
    uint64_t *count = map_get_string(&thread->left_out, domain);
    if (!count)
        return false;
    if (--*count == 0) {
        map_remove(&thread->left_out, domain, strlen(domain));
        free(count);
    }
    return true;
}

static struct label *open_label(struct labels *labels, struct label *label)
{
    if (!label->is_nested && find(&labels->by_id, label->process, label->id)) {
        label_free(label);
        return NULL;
    }
    void **slot = slot_of(&labels->threads, label->process, label->thread);
    struct thread_labels *thread = *slot ? *slot : (*slot = NEW(struct thread_labels));
    if (leave_out(thread, label)) {
        label_free(label);
        return NULL;
    }
    if (!label->is_nested)
        *slot_of(&labels->by_id, label->process, label->id) = label;
    if ((label->outer = thread->innermost))
        label->outer->inner = label;
    thread->depth++;
    return thread->innermost = label;
}

static struct label *close_label(struct labels *labels, struct label *label)
{
    struct thread_labels *thread = find(&labels->threads, label->process, label->thread);
    if (!label->is_nested)
        forget(&labels->by_id, label->process, label->id);
    if (label->outer)
        label->outer->inner = label->inner;
    *(label->inner ? &label->inner->outer : &thread->innermost) = label->outer;
    label->inner = NULL;
    if (--thread->depth == 0) {
        forget(&labels->threads, label->process, label->thread);
        thread_labels_free(thread);
    }
    return spend(labels, label);
}

static struct label *find_closed(struct labels *labels, const struct call *call,
                                 const struct effect *effect)
{
    const struct process *process = call->thread->process;
    if (effect->operands[KEY_ID])
        return find(&labels->by_id, process, effect_number(call, effect, KEY_ID));
    struct thread_labels *thread = find(&labels->threads, process, call->thread->number);
    if (!thread)
        return NULL;
    char *domain = string_or_empty(call, effect->operands[KEY_DOMAIN]);
    struct label *label = close_left_out(thread, domain) ? NULL : thread->innermost;
    while (label && !(label->is_nested && strcmp(label->domain, domain) == 0))
        label = label->outer;
    free(domain);
    return label;
}

struct label_event labels_feed(struct labels *labels, const struct action *action)
{
    const struct call *call = action->call;
    const struct function *function = call->function;
    struct label *label;
    if (function_does(function, VERB_OPENS) &&
        (label = open_label(labels, label_new(call, function_effect(function, VERB_OPENS)))))
        return (struct label_event){LABEL_OPENED, label};
    if (function_does(function, VERB_CLOSES) &&
        (label = find_closed(labels, call, function_effect(function, VERB_CLOSES))))
        return (struct label_event){LABEL_CLOSED, close_label(labels, label)};
    if (!function_does(function, VERB_MENTIONS))
        return (struct label_event){LABEL_NOTHING, NULL};
    label = label_new(call, function_effect(function, VERB_MENTIONS));
    return (struct label_event){LABEL_MENTIONED, spend(labels, label)};
}

struct label *labels_innermost(const struct labels *labels, const struct thread *thread)
{
    const struct thread_labels *open = find(&labels->threads, thread->process, thread->number);
    return open ? open->innermost : NULL;
}

struct label *labels_close_next(struct labels *labels, const struct process *process)
{
    struct thread_labels *thread;
    MAP_EACH(thread, &labels->threads)
        if (thread->innermost->process == process)
            return close_label(labels, thread->innermost);
    return NULL;
}

void labels_free(struct labels *labels)
{
    map_clear(&labels->threads, thread_labels_free);
    map_clear(&labels->by_id, NULL);
    spend(labels, NULL);
}
