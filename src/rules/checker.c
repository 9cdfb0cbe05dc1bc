#include "rules/checker_state.h"

#include "format/recording.h"

__attribute__((noinline)) static void learn_audience(struct process_checks *checks,
                                                     const struct function *function)
{
    while (checks->audiences.count <= function->number)
        ARRAY_PUSH(checks->audiences, (struct audience){0});
    struct audience *audience = &checks->audiences.items[function->number];
    for (size_t i = 0; i < checks->checks.count; i++) {
        const struct rule *rule = checks->checks.items[i].rule;
        uint64_t bit = (uint64_t)(!rule->verbs || (rule->verbs & function->meaning->verbs)) << i;
        audience->before |= rule->before ? bit : 0;
        audience->after |= rule->after && !rule->sees_only_failures ? bit : 0;
        audience->after_failure |= rule->after ? bit : 0;
    }
    audience->is_known = true;
}

/* Worked out once for each function, since most rules see few. */
static inline const struct audience *audience_of(struct process_checks *checks,
                                                 const struct function *function)
{
    if (function->number >= checks->audiences.count ||
        !checks->audiences.items[function->number].is_known)
        learn_audience(checks, function);
    return &checks->audiences.items[function->number];
}

static struct asker asker_of(const struct call *call)
{
    const struct function *function = call->function;
    return function_does(function, VERB_PROBES) && !function_does(function, VERB_POLLS)
               ? (struct asker){function->schema, call->thread->number}
               : (struct asker){0};
}

/* A rule may care that the program has asked something, but not how often in a row. */
static bool needs(struct observer *observer, const struct call *call)
{
    (void)observer;
    const struct process_checks *checks = checks_of(call->thread->process->model);
    bool asks_again = checks->asker.schema == call->function->schema &&
                      checks->asker.thread == call->thread->number;
    return checks->is_imported || !(call->is_beneath || asks_again);
}

static void pass_over(struct observer *observer, const struct plain_calls *plain)
{
    (void)observer;
    (void)plain;
}

static void before(struct observer *observer, const struct action *action)
{
    struct checker *checker = (struct checker *)observer;
    struct process_checks *checks = checks_of(action->space->process);
    const struct call *call = action->call;
    if (checks->is_imported)
        call_index_add(&checks->calls, call);
    if (call->is_beneath || (call->status && call_excuse(call)))
        return;
    checks->asker = asker_of(call);
    if (checks->explained.entries)
        reports_see_call(checks, call);
    checker->entering = call;
    for (uint64_t left = audience_of(checks, call->function)->before; left; left &= left - 1) {
        struct check *check = &checks->checks.items[__builtin_ctzll(left)];
        check->rule->before(check, action);
    }
    checker->entering = NULL;
}

static void after(struct observer *observer, const struct action *action)
{
    (void)observer;
    const struct call *call = action->call;
    if (call->is_beneath)
        return;
    struct process_checks *checks = checks_of(action->space->process);
    const struct audience *audience = audience_of(checks, call->function);
    for (uint64_t left = call->failed ? audience->after_failure : audience->after; left;
         left &= left - 1) {
        struct check *check = &checks->checks.items[__builtin_ctzll(left)];
        check->rule->after(check, action);
    }
}

static void begin_process(struct observer *observer, struct process_model *process)
{
    struct checker *checker = (struct checker *)observer;
    struct process_checks *checks = process->checks = NEW(struct process_checks);
    checks->is_imported = process->process->recording->imported_into;
    ARRAY_PUSH(checker->processes, process->process);
    *map_slot_number(&checker->living, (uintptr_t)process->process) = checks;
    for (size_t i = 0; i < rule_count; i++) {
        const struct rule *rule = rules[i];
        if (!(checker->options.disabled >> i & 1) &&
            !(rule->lack_of_imports && checks->is_imported) &&
            !verdict_lack(process->process, need_before_end(rule->needs)))
            ARRAY_PUSH(checks->checks, (struct check){checker, rule, process,
                                                      memory_zeroed(1, rule->state_size), i});
    }
}

/* Most imported traces have no call sites, and cannot be made again with them. */
static void locate_findings(struct process_checks *checks)
{
    struct finding *finding;
    MAP_EACH(finding, &checks->findings) {
        if (!finding->message || finding->place->location)
            continue;
        struct text message = {0};
        text_format(&message, "%s (%s", finding->message, finding->count > 1 ? "first " : "");
        call_index_describe(&message, &checks->calls, finding->function, finding->first_time);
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
        enum need need = check->rule->needs;
        if (check->rule->at_end &&
            !(need == NEEDS_NORMAL_END && verdict_lack(process->process, need)))
            check->rule->at_end(check);
        free(check->state);
    }
    ARRAY_EACH(space, process->spaces)
        checker->verdict.forgotten_commands += (*space)->order.forgotten;
    if (checks->is_imported)
        locate_findings(checks);
    verdict_fold(&checker->findings, checks);
    map_clear(&checks->findings, finding_free);
    ARRAY_FREE(checks->calls);
    ARRAY_FREE(checks->checks);
    ARRAY_FREE(checks->audiences);
    map_clear(&checks->repeats, NULL);
    map_clear(&checks->explained, free);
    map_remove(&checker->living, &(uint64_t){(uintptr_t)process->process}, sizeof(uint64_t));
    free(checks);
}

struct checker *checker_new(const struct checker_options *options)
{
    struct checker *checker = NEW(struct checker);
    checker->observer = (struct observer){.depth = MODEL_ORDER,
                                          .process_begin = begin_process,
                                          .before = before,
                                          .after = after,
                                          .plain_calls = pass_over,
                                          .needs = needs,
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

void checker_free(struct checker *checker)
{
    verdict_clear(&checker->verdict);
    ARRAY_FREE(checker->processes);
    map_clear(&checker->findings, finding_free);
    map_clear(&checker->interim, finding_free);
    map_clear(&checker->judgements, free);
    suppressions_free(&checker->default_suppressions);
    places_free(checker->places);
    free(checker);
}
