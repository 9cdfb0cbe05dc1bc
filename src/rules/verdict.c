/* From the findings of each process to those that are shown. */
#include "rules/checker_state.h"

#include "base/hash.h"
#include "format/atp/atp.h"
#include "format/recording.h"

struct judgement {
    bool is_suppressed, is_in_baseline;
};

static bool lacks_calls(const struct process *process, enum need need)
{
    return need && !process_is_whole(process) &&
           (need == NEEDS_EVERY_CALL || !atp_has_all_lifetimes(process));
}

const char *verdict_lack(const struct process *process, enum need need)
{
    if (lacks_calls(process, need))
        return "was not recorded in full";
    if (need != NEEDS_NORMAL_END || process_ending(process) <= ENDING_CALLED_EXIT)
        return NULL;
    return process_ending(process) == ENDING_STILL_RUNNING ? "is still running"
           : process_ending(process) == ENDING_SIGNAL      ? "was killed by a signal"
                                                           : "was killed, or left by _exit or exec";
}

static double *weight_of_line(struct map *weights, const struct finding *finding)
{
    struct finding_key key = finding_line_key(finding);
    void **slot = map_slot(weights, &key, sizeof key);
    return *slot ? *slot : (*slot = NEW(double));
}

void verdict_fold(struct map *findings, const struct process_checks *checks)
{
    /* Weights such as 1/10 do not add up to exactly 1. */
    const double enough = 0.999;
    const struct finding *finding;
    struct map weights = {0};
    MAP_EACH(finding, &checks->findings)
        *weight_of_line(&weights, finding) += finding->weight;
    /* Damage, or a live run's losses, can come to light after a rule has begun. */
    MAP_EACH(finding, &checks->findings)
        if (*weight_of_line(&weights, finding) >= enough &&
            !lacks_calls(finding->process, finding->rule->needs))
            finding_fold(findings, finding);
    map_clear(&weights, free);
}

/* Lines and offsets are left out, since they move with every edit. */
static uint64_t fingerprint(const struct finding *finding)
{
    struct text text = {0};
    text_format(&text, "%s %s", finding->rule->id, finding->function->name);
    ARRAY_EACH(frame, finding->place->frames)
        if (frame->owner == FRAME_USER || frame == finding->place->location)
            text_format(&text, " %s %s",
                        frame->file     ? basename(frame->file)
                        : frame->module ? frame->module
                                        : "",
                        frame->function ? frame->function : "");
    uint64_t hash = hash_bytes(0, text.data, text.size);
    text_free(&text);
    return hash;
}

static struct judgement judge_at(struct checker *checker, struct finding finding,
                                 const struct place *place)
{
    finding.place = place;
    finding.fingerprint = fingerprint(&finding);
    bool is_suppressed = suppressions_match(checker->options.suppressions, &finding) ||
                         suppressions_match(&checker->default_suppressions, &finding);
    return (struct judgement){is_suppressed,
                              !is_suppressed && baseline_take(checker->options.baseline, &finding)};
}

void verdict_judge(struct checker *checker, struct finding *finding)
{
    struct finding_key key = finding_key(finding);
    struct judgement **known =
        (struct judgement **)map_slot(&checker->judgements, &key, sizeof key);
    if (!*known) {
        struct judgement judgement = judge_at(checker, *finding, finding->place);
        /* A Python program's finding may be known by its native frames alone. */
        if (finding->native_place && !judgement.is_suppressed && !judgement.is_in_baseline)
            judgement = judge_at(checker, *finding, finding->native_place);
        *known = memory_copy(&judgement, sizeof judgement);
    }
    finding->is_suppressed = (*known)->is_suppressed;
    finding->is_in_baseline = (*known)->is_in_baseline;
}

/* "process 41 of rank 3 is still running (likewise ranks 4-7)"; NULL if the rule saw all. */
static char *why_skipped(const struct checker *checker, const struct rule *rule)
{
    struct text reason = {0};
    rank_list others = {0};
    int first_rank = -1;
    ARRAY_EACH(process, checker->processes) {
        bool lives = map_get_number(&checker->living, (uintptr_t)*process);
        const char *why =
            verdict_lack(*process, lives ? need_before_end(rule->needs) : rule->needs);
        int rank = (*process)->launch->page.rank;
        if (why && !reason.size) {
            text_format(&reason, rank < 0 ? "process %d" : "process %d of rank %d",
                        (*process)->control.pid, first_rank = rank);
            text_format(&reason, " %s", why);
        } else if (why && rank != first_rank) {
            rank_list_add(&others, rank);
        }
    }
    if (others.count) {
        text_add(&reason, " (likewise ");
        text_ranks(&reason, &others);
        text_char(&reason, ')');
    }
    ARRAY_FREE(others);
    if (!reason.size && checker->processes.count &&
        checker->processes.items[0]->recording->imported_into)
        return memory_string(rule->lack_of_imports);
    return reason.size ? text_take(&reason) : NULL;
}

static const struct map *all_findings(struct checker *checker)
{
    if (!map_count(&checker->living))
        return &checker->findings;
    const struct finding *finding;
    const struct process_checks *checks;
    map_clear(&checker->interim, finding_free);
    MAP_EACH(finding, &checker->findings)
        finding_fold(&checker->interim, finding);
    MAP_EACH(checks, &checker->living)
        verdict_fold(&checker->interim, checks);
    return &checker->interim;
}

static int compare_times(const void *first, const void *second)
{
    const struct finding *a = *(struct finding *const *)first,
                         *b = *(struct finding *const *)second;
    return a->first_time != b->first_time ? COMPARE(a->first_time, b->first_time)
                                          : strcmp(a->rule->id, b->rule->id);
}

static int compare_findings(const void *first, const void *second)
{
    const struct finding *a = *(struct finding *const *)first,
                         *b = *(struct finding *const *)second;
    if (a->severity != b->severity)
        return COMPARE(a->severity, b->severity);
    return a->severity == SEVERITY_ADVICE && a->time != b->time ? COMPARE(b->time, a->time)
                                                                : compare_times(first, second);
}

static void add_finding(struct checker *checker, struct finding *finding)
{
    struct verdict *verdict = &checker->verdict;
    finding->fingerprint = fingerprint(finding);
    verdict_judge(checker, finding);
    verdict->suppressed += finding->is_suppressed;
    verdict->in_baseline += finding->is_in_baseline;
    if (finding->is_suppressed || finding->is_in_baseline)
        return;
    ARRAY_PUSH(verdict->findings, finding);
    verdict->counts[finding->severity]++;
}

const struct verdict *checker_verdict(struct checker *checker)
{
    struct verdict *verdict = &checker->verdict;
    verdict_clear(verdict);
    const struct map *findings = all_findings(checker);
    finding_list by_time = {0};
    struct finding *finding;
    MAP_EACH(finding, findings)
        ARRAY_PUSH(by_time, finding);
    /* Of findings that look alike, the baseline has the earlier ones. */
    ARRAY_SORT(by_time, compare_times);
    ARRAY_EACH(each, by_time)
        add_finding(checker, *each);
    ARRAY_FREE(by_time);
    ARRAY_SORT(verdict->findings, compare_findings);
    for (size_t i = 0; i < rule_count; i++) {
        char *reason = checker->options.disabled >> i & 1 ? NULL : why_skipped(checker, rules[i]);
        if (reason)
            ARRAY_PUSH(verdict->skipped, (struct skipped_rule){rules[i], reason});
    }
    return verdict;
}

void verdict_clear(struct verdict *verdict)
{
    ARRAY_EACH(skipped, verdict->skipped)
        free(skipped->reason);
    ARRAY_FREE(verdict->skipped);
    ARRAY_FREE(verdict->findings);
    *verdict = (struct verdict){.forgotten_commands = verdict->forgotten_commands};
}
