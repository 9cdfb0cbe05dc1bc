/* The findings of one process as bytes, and back. */
#include "rules/checker_state.h"

static size_t row_of(const struct rule *rule)
{
    size_t row = 0;
    while (rules[row] != rule)
        row++;
    return row;
}

static void save_related(struct text *out, const struct related *related)
{
    save_string(out, related->role);
    save_function(out, related->function);
    save_place(out, related->place);
    save_string(out, related->detail);
}

static struct related load_related(struct loader *in)
{
    struct related related = {.role = load_word(in)};
    related.function = load_function(in);
    related.place = load_place(in);
    related.detail = load_safe_text(in);
    in->has_failed |= !related.role || !related.place;
    return related;
}

static void save_finding(struct text *out, const struct finding *finding)
{
    save_number(out, row_of(finding->rule));
    save_number(out, finding->severity);
    save_number(out, finding->is_warning);
    save_function(out, finding->function);
    save_place(out, finding->place);
    save_place(out, finding->native_place);
    save_string(out, finding->message);
    save_string(out, finding->help);
    save_string(out, finding->log);
    save_number(out, finding->count);
    save_number(out, finding->bytes);
    save_number(out, finding->time);
    save_time(out, finding->process, finding->first_time);
    save_number(out, finding->related.count);
    ARRAY_EACH(related, finding->related)
        save_related(out, related);
}

static struct finding *load_finding(struct loader *in)
{
    struct finding *finding = NEW(struct finding);
    finding->process = in->process;
    finding->rule = rules[load_below(in, rule_count)];
    finding->severity = load_below(in, SEVERITIES);
    finding->is_warning = load_number(in);
    finding->function = load_function(in);
    finding->place = load_place(in);
    finding->native_place = load_place(in);
    finding->message = load_safe_text(in);
    finding->help = load_safe_text(in);
    finding->log = memory_string(load_string(in));
    finding->count = load_number(in);
    finding->bytes = load_number(in);
    finding->time = load_number(in);
    finding->first_time = load_time(in);
    for (uint64_t left = load_number(in); load_next(in, &left);)
        ARRAY_PUSH(finding->related, load_related(in));
    in->has_failed |= !finding->place || !finding->message;
    return finding;
}

uint64_t checker_save(struct checker *checker, struct text *out)
{
    const struct finding *finding;
    uint64_t explaining_rules = checker->explaining_rules;
    save_number(out, checker->verdict.forgotten_commands);
    save_number(out, map_count(&checker->findings));
    MAP_EACH(finding, &checker->findings)
        save_finding(out, finding);
    checker->verdict.forgotten_commands = checker->explaining_rules = checker->processes.count = 0;
    map_clear(&checker->findings, finding_free);
    places_forget(checker->places);
    return explaining_rules;
}

void checker_merge(struct checker *checker, struct loader *in)
{
    ARRAY_PUSH(checker->processes, in->process);
    checker->verdict.forgotten_commands += load_number(in);
    for (uint64_t left = load_number(in); load_next(in, &left);) {
        struct finding *finding = load_finding(in);
        if (!in->has_failed && !(checker->options.disabled >> row_of(finding->rule) & 1))
            finding_fold(&checker->findings, finding);
        finding_free(finding);
    }
}
