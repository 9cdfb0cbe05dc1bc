#include "rules/checker_state.h"

#include "format/atp/atp.h"
#include "format/recording.h"
#include "rules/call_index.h"

const char *const severity_names[] = {"error", "warning", "advice"};

struct indexed_checks {
    struct process_checks checks;
    call_index calls; /* only of an imported trace */
};

static struct indexed_checks *indexed(struct process_checks *checks)
{
    return (struct indexed_checks *)checks;
}

/* Worked out once for each function, since most rules see few. */
static struct audience audience_of(struct process_checks *checks, const struct function *function)
{
    while (checks->audiences.count <= function->number)
        ARRAY_PUSH(checks->audiences, (struct audience){0});
    struct audience *audience = &checks->audiences.items[function->number];
    for (size_t i = 0; !audience->is_known && i < checks->checks.count; i++) {
        const struct rule *rule = checks->checks.items[i].rule;
        uint64_t bit = (uint64_t)(!rule->verbs || (rule->verbs & function->meaning->verbs)) << i;
        audience->before |= rule->before ? bit : 0;
        audience->after |= rule->after ? bit : 0;
    }
    audience->is_known = true;
    return *audience;
}

static void before(struct observer *observer, const struct action *action)
{
    struct checker *checker = (struct checker *)observer;
    struct process_checks *checks = checks_of(action->space->process);
    if (action->space->process->process->recording->imported_into)
        call_index_add(&indexed(checks)->calls, action->call);
    if (action->call->is_beneath || call_excuse(action->call))
        return;
    reports_see_call(checks, action->call);
    checker->entering = action->call;
    for (uint64_t left = audience_of(checks, action->call->function).before; left;
         left &= left - 1) {
        struct check *check = &checks->checks.items[__builtin_ctzll(left)];
        check->rule->before(check, action);
    }
    checker->entering = NULL;
}

static void after(struct observer *observer, const struct action *action)
{
    (void)observer;
    if (action->call->is_beneath)
        return;
    struct process_checks *checks = checks_of(action->space->process);
    for (uint64_t left = audience_of(checks, action->call->function).after; left;
         left &= left - 1) {
        struct check *check = &checks->checks.items[__builtin_ctzll(left)];
        check->rule->after(check, action);
    }
}

static void skip(struct checker *checker, const struct rule *rule, const struct process *process,
                 const char *why)
{
    ARRAY_EACH(skipped, checker->verdict.skipped)
        if (skipped->rule == rule)
            return;
    ARRAY_PUSH(
        checker->verdict.skipped,
        (struct skipped_rule){rule, memory_format("process %d %s", process->control.pid, why)});
}

static bool lacks_calls(const struct process *process, enum need need)
{
    return need && !process_is_whole(process) &&
           (need == NEEDS_EVERY_CALL || !atp_has_all_lifetimes(process));
}

/* NULL if the rule has all that it needs. */
static const char *lack(const struct process *process, enum need need)
{
    if (lacks_calls(process, need))
        return "was not recorded in full";
    if (need != NEEDS_NORMAL_END || process_ending(process) <= ENDING_CALLED_EXIT)
        return NULL;
    return process_ending(process) == ENDING_STILL_RUNNING ? "is still running"
           : process_ending(process) == ENDING_SIGNAL      ? "was killed by a signal"
                                                           : "was killed, or left by _exit or exec";
}

static void begin_process(struct observer *observer, struct process_model *process)
{
    struct checker *checker = (struct checker *)observer;
    struct process_checks *checks = process->checks = NEW(struct indexed_checks);
    for (size_t i = 0; i < rule_count; i++) {
        const struct rule *rule = rules[i];
        const char *why =
            lack(process->process, rule->needs == NEEDS_NORMAL_END ? NEEDS_LIFETIMES : rule->needs);
        if (checker->options.disabled >> i & 1)
            continue;
        if (why)
            skip(checker, rule, process->process, why);
        else
            ARRAY_PUSH(checks->checks,
                       (struct check){checker, rule, process, memory_zeroed(1, rule->state_size)});
    }
}

/* Most imported traces have no call sites, and cannot be made again with them. */
static void locate_findings(struct checker *checker, const struct process_model *process)
{
    struct finding *finding;
    MAP_EACH(finding, &checker->findings) {
        if (finding->last_process != process->process || !finding->message ||
            finding->place->location)
            continue;
        struct text message = {0};
        text_format(&message, "%s (%s", finding->message, finding->count > 1 ? "first " : "");
        call_index_describe(&message, &indexed(checks_of(process))->calls, finding->function,
                            finding->first_time);
        text_char(&message, ')');
        free(finding->message);
        finding->message = text_take(&message);
    }
}

static void end_process(struct observer *observer, struct process_model *process)
{
    struct checker *checker = (struct checker *)observer;
    struct process_checks *checks = checks_of(process);
    ARRAY_EACH(check, checks->checks) {
        const char *why = lack(process->process, check->rule->needs);
        /* Damage, or a live run's losses, can come to light after a rule has begun. */
        if (why)
            skip(checker, check->rule, process->process, why);
        if (check->rule->at_end && !(why && check->rule->needs == NEEDS_NORMAL_END))
            check->rule->at_end(check);
        free(check->state);
    }
    ARRAY_EACH(space, process->spaces)
        checker->verdict.forgotten_commands += (*space)->order.forgotten;
    if (process->process->recording->imported_into)
        locate_findings(checker, process);
    ARRAY_FREE(indexed(checks)->calls);
    ARRAY_FREE(checks->checks);
    ARRAY_FREE(checks->audiences);
    map_clear(&checks->repeats, NULL);
    map_clear(&checks->explained, free);
    free(checks);
}

struct checker *checker_new(const struct checker_options *options)
{
    struct checker *checker = NEW(struct checker);
    checker->observer = (struct observer){.depth = MODEL_ORDER,
                                          .process_begin = begin_process,
                                          .before = before,
                                          .after = after,
                                          .process_end = end_process};
    checker->options = *options;
    if (!options->skips_default_suppressions)
        suppressions_load_defaults(&checker->default_suppressions);
    checker->places = places_new(options->frames);
    return checker;
}

struct observer *checker_observer(struct checker *checker)
{
    return &checker->observer;
}

struct faulty_thread checker_faulty_thread(const struct checker *checker)
{
    return checker->faulty;
}

static int compare_findings(const void *first, const void *second)
{
    const struct finding *a = *(struct finding *const *)first,
                         *b = *(struct finding *const *)second;
    if (a->severity != b->severity)
        return COMPARE(a->severity, b->severity);
    if (a->severity == SEVERITY_ADVICE && a->time != b->time)
        return COMPARE(b->time, a->time);
    return a->first_time != b->first_time ? COMPARE(a->first_time, b->first_time)
                                          : strcmp(a->rule->id, b->rule->id);
}

static bool was_skipped_late(const struct finding *finding)
{
    return finding->last_process && lacks_calls(finding->last_process, finding->rule->needs);
}

const struct verdict *checker_verdict(struct checker *checker)
{
    /* Weights such as 1/10 do not add up to exactly 1. */
    const double enough = 0.999;
    struct verdict *verdict = &checker->verdict;
    verdict->findings.count = verdict->suppressed = verdict->in_baseline = 0;
    memset(verdict->counts, 0, sizeof verdict->counts);
    struct finding *finding;
    MAP_EACH(finding, &checker->findings) {
        if (finding->weight < enough || was_skipped_late(finding))
            continue;
        verdict->suppressed += finding->is_suppressed;
        verdict->in_baseline += finding->is_in_baseline;
        if (finding->is_suppressed || finding->is_in_baseline)
            continue;
        ARRAY_PUSH(verdict->findings, finding);
        verdict->counts[finding->severity]++;
    }
    ARRAY_SORT(verdict->findings, compare_findings);
    return verdict;
}

static void finding_free(void *pointer)
{
    struct finding *finding = pointer;
    ARRAY_EACH(related, finding->related)
        free(related->detail);
    ARRAY_FREE(finding->related);
    free(finding->message);
    free(finding->help);
    free(finding->log);
    free(finding);
}

void checker_free(struct checker *checker)
{
    ARRAY_EACH(skipped, checker->verdict.skipped)
        free(skipped->reason);
    ARRAY_FREE(checker->verdict.skipped);
    ARRAY_FREE(checker->verdict.findings);
    map_clear(&checker->findings, finding_free);
    suppressions_free(&checker->default_suppressions);
    places_free(checker->places);
    free(checker);
}
