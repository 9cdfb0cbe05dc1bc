#include "rules/finding.h"

#include "base/hash.h"
#include "format/recording.h"

const char *const severity_names[] = {"error", "warning", "advice"};

static struct finding_key key_at(const struct finding *finding, uint64_t place)
{
    const char *name = finding->function->name;
    return (struct finding_key){(uintptr_t)finding->rule, finding->is_warning,
                                hash_bytes(place, name, strlen(name))};
}

struct finding_key finding_key(const struct finding *finding)
{
    return key_at(finding, finding->place->hash);
}

struct finding_key finding_line_key(const struct finding *finding)
{
    return key_at(finding, place_line_hash(finding->place));
}

static struct finding *copy_of(const struct finding *finding)
{
    struct finding *copy = memory_copy(finding, sizeof *finding);
    copy->message = memory_string(finding->message);
    copy->help = memory_string(finding->help);
    copy->log = memory_string(finding->log);
    copy->ranks = (rank_list){0};
    memset(&copy->related, 0, sizeof copy->related);
    ARRAY_EACH(related, finding->related) {
        ARRAY_PUSH(copy->related, *related);
        ARRAY_LAST(copy->related).detail = memory_string(related->detail);
    }
    return copy;
}

static void add_repeats(struct finding *sum, const struct finding *more)
{
    sum->severity = more->severity < sum->severity ? more->severity : sum->severity;
    sum->count += more->count;
    sum->bytes += more->bytes;
    sum->time += more->time;
    ARRAY_EACH(rank, more->ranks)
        rank_list_add(&sum->ranks, *rank);
    rank_list_add(&sum->ranks, more->process->launch->page.rank);
}

void finding_fold(struct map *findings, const struct finding *finding)
{
    struct finding_key key = finding_key(finding);
    struct finding **slot = (struct finding **)map_slot(findings, &key, sizeof key), *known = *slot;
    if (!known || finding->first_time < known->first_time) {
        *slot = copy_of(finding);
        (*slot)->count = (*slot)->bytes = (*slot)->time = 0;
    }
    if (known && known != *slot) {
        add_repeats(*slot, known);
        finding_free(known);
    }
    add_repeats(*slot, finding);
}

void finding_free(void *pointer)
{
    struct finding *finding = pointer;
    ARRAY_EACH(related, finding->related)
        free(related->detail);
    ARRAY_FREE(finding->related);
    ARRAY_FREE(finding->ranks);
    free(finding->message);
    free(finding->help);
    free(finding->log);
    free(finding);
}
