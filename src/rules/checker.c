#include "rules/checker.h"

#include "base/hash.h"

const char *const severity_names[] = {"error", "warning", "advice"};

/* A bit for each check that is shown a function's calls. */
struct audience {
    uint64_t before, after;
    bool is_known;
};

struct process_checks {
    ARRAY(struct check) checks;
    ARRAY(struct audience) audiences; /* by function number */
    /* By rule and call: its finding, so that a repeat resolves no stack. */
    struct map repeats;
    /* By thread number: its last failure that a finding explains. */
    struct map explained;
};

struct explained {
    uint64_t sequence;
    uint32_t line; /* in the runtime's own location, or 0 */
};

struct checker {
    struct observer observer;
    struct checker_options options;
    struct places *places;
    struct map findings; /* by rule and place */
    struct verdict verdict;
    const struct call *entering;
    struct faulty_thread faulty;
};

static struct process_checks *checks_of(const struct process_model *process)
{
    return process->checks;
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

const struct place *check_place(const struct check *check, struct origin origin)
{
    return places_find(check->checker->places, check->process->process, origin.stack, origin.site);
}

/* NULL if a runtime made the call for itself. */
static struct finding *find_or_add(struct check *check, const struct report *report)
{
    struct checker *checker = check->checker;
    const struct origin *origin = &report->origin;
    const struct place *place = check_place(check, *origin);
    bool is_native = origin->function->schema->layer == 1;
    if (is_native && place->caller == FRAME_RUNTIME &&
        (place->is_all_runtime || !report->is_for_user))
        return NULL;
    const char *name = origin->function->name;
    const uint64_t key[] = {(uintptr_t)check->rule, report->is_warning,
                            hash_bytes(place->hash, name, strlen(name))};
    struct finding **slot = (struct finding **)map_slot(&checker->findings, key, sizeof key);
    if (*slot)
        return *slot;
    struct finding *finding = *slot = NEW(struct finding);
    *finding =
        (struct finding){.rule = check->rule,
                         .severity = report->is_warning ? SEVERITY_WARNING : check->rule->severity,
                         .function = origin->function,
                         .place = place,
                         .first_time = origin->time};
    finding->fingerprint = fingerprint(finding);
    finding->is_suppressed = suppressions_match(checker->options.suppressions, finding);
    finding->is_in_baseline =
        !finding->is_suppressed && baseline_take(checker->options.baseline, finding);
    return finding;
}

struct finding *check_report(struct check *check, struct report report)
{
    const uint64_t key[] = {(uintptr_t)check->rule + report.is_warning,
                            (uintptr_t)report.origin.function,
                            (uint64_t)report.origin.stack << 32 | report.origin.site};
    void **slot = map_slot(&checks_of(check->process)->repeats, key, sizeof key);
    struct finding *finding = *slot ? *slot : (*slot = find_or_add(check, &report));
    if (!finding)
        return NULL;
    if (report.repeats_are_error && finding->count &&
        finding->last_process == check->process->process)
        finding->severity = SEVERITY_ERROR;
    finding->last_process = check->process->process;
    finding->bytes += report.bytes;
    finding->time += report.time;
    finding->weight += report.weight > 0 ? report.weight : 1;
    struct checker *checker = check->checker;
    if (checker->entering && !checker->faulty.pid && finding->severity == SEVERITY_ERROR &&
        !finding->is_suppressed && !finding->is_in_baseline)
        checker->faulty = (struct faulty_thread){check->process->process->control.pid,
                                                 checker->entering->thread->tid};
    return finding->count++ ? NULL : finding;
}

static uint32_t site_line(const struct call *call)
{
    struct table_site site;
    return table_read(call_table(call), call->site, TABLE_SITE, &site, sizeof site) ? site.line : 0;
}

struct finding *check_fault(struct check *check, const struct action *action, bool is_warning)
{
    const struct call *call = action->call;
    void **slot = map_slot_number(&checks_of(check->process)->explained, call->thread->number);
    if (!*slot)
        *slot = NEW(struct explained);
    *(struct explained *)*slot = (struct explained){call->sequence, site_line(call)};
    return check_report(check,
                        (struct report){.origin = origin_of(call), .is_warning = is_warning});
}

bool check_is_explained(const struct check *check, const struct action *action)
{
    const struct call *call = action->call;
    const struct explained *explained =
        map_get_number(&checks_of(check->process)->explained, call->thread->number);
    if (!explained || !call->function->is_note)
        return explained && explained->sequence == call->sequence;
    return !explained->line || !site_line(call) || explained->line == site_line(call);
}

/* A runtime raises its exception some calls after the one that failed, but before any new work. */
static void forget_explanation(struct process_checks *checks, const struct call *call)
{
    const uint64_t work = VERB_BIT(ENQUEUES) | VERB_BIT(ALLOCATES) | VERB_BIT(FREES) |
                          VERB_BIT(BUILDS) | VERB_BIT(REQUIRES);
    uint64_t thread = call->thread->number;
    if (!checks->explained.entries || !(call->function->meaning->verbs & work))
        return;
    free(map_get_number(&checks->explained, thread));
    map_remove(&checks->explained, &thread, sizeof thread);
}

void finding_say(struct finding *finding, struct text *message)
{
    finding->message = text_take(message);
}

void finding_relate(struct check *check, struct finding *finding, const char *role,
                    struct origin origin, struct text *detail)
{
    char *text = detail && detail->size ? text_take(detail) : NULL;
    if (!origin.function) {
        free(text);
        return;
    }
    ARRAY_PUSH(finding->related,
               (struct related){role, origin.function, check_place(check, origin), text});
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
    if (action->call->is_beneath)
        return;
    forget_explanation(checks, action->call);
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

/* NULL if the rule has all that it needs. */
static const char *lack(const struct process *process, enum need need)
{
    if (need >= NEEDS_EVERY_CALL && !process_is_whole(process))
        return "was not recorded in full";
    if (need < NEEDS_NORMAL_END || process_ending(process) <= ENDING_CALLED_EXIT)
        return NULL;
    return process_ending(process) == ENDING_STILL_RUNNING ? "is still running"
           : process_ending(process) == ENDING_SIGNAL      ? "was killed by a signal"
                                                           : "was killed, or left by _exit or exec";
}

static void begin_process(struct observer *observer, struct process_model *process)
{
    struct checker *checker = (struct checker *)observer;
    struct process_checks *checks = process->checks = NEW(struct process_checks);
    for (size_t i = 0; i < rule_count; i++) {
        const struct rule *rule = rules[i];
        const char *why = lack(process->process, rule->needs ? NEEDS_EVERY_CALL : NEEDS_NOTHING);
        if (checker->options.disabled >> i & 1)
            continue;
        if (why)
            skip(checker, rule, process->process, why);
        else
            ARRAY_PUSH(checks->checks,
                       (struct check){checker, rule, process, memory_zeroed(1, rule->state_size)});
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
    ARRAY_FREE(checks->checks);
    ARRAY_FREE(checks->audiences);
    map_clear(&checks->repeats, NULL);
    map_clear(&checks->explained, free);
    free(checks);
}

struct checker *checker_new(const struct checker_options *options)
{
    struct checker *checker = NEW(struct checker);
    checker->observer = (struct observer){MODEL_ORDER, begin_process, before, after, end_process};
    checker->options = *options;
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
    return finding->rule->needs && finding->last_process &&
           !process_is_whole(finding->last_process);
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
    places_free(checker->places);
    free(checker);
}
