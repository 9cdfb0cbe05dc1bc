/* Folds what rules report of one process into findings, so that each fault is told once. */
#include "rules/checker_state.h"

#include "model/places/python_frames.h"

struct explained {
    uint64_t sequence;
    uint32_t line; /* in the runtime's own location, or 0 */
};

const struct place *check_place(const struct check *check, struct origin origin)
{
    return places_find(check->checker->places, check->process->process, origin.stack, origin.site);
}

static const struct place *native_place(const struct check *check, struct origin origin)
{
    uint32_t stack = origin.stack;
    origin.stack = python_frames_native(&check->process->process->table, stack);
    return origin.stack == stack ? NULL : check_place(check, origin);
}

/* NULL if a runtime made the call for itself. */
static struct finding *find_or_add(struct check *check, const struct report *report)
{
    const struct origin *origin = &report->origin;
    const struct place *place = check_place(check, *origin);
    bool is_native = origin->function->schema->layer == 1;
    if (is_native && place->caller == FRAME_RUNTIME &&
        (place->is_all_runtime || !report->is_for_user))
        return NULL;
    struct finding finding = {.rule = check->rule,
                              .severity =
                                  report->is_warning ? SEVERITY_WARNING : check->rule->severity,
                              .function = origin->function,
                              .place = place,
                              .native_place = native_place(check, *origin),
                              .first_time = origin->time,
                              .process = check->process->process,
                              .is_warning = report->is_warning};
    struct finding_key key = finding_key(&finding);
    void **slot = map_slot(&checks_of(check->process)->findings, &key, sizeof key);
    return *slot ? *slot : (*slot = memory_copy(&finding, sizeof finding));
}

static void note_faulty_thread(struct checker *checker, struct finding *finding)
{
    verdict_judge(checker, finding);
    if (!finding->is_suppressed && !finding->is_in_baseline)
        checker->faulty =
            (struct faulty_thread){finding->process->control.pid, checker->entering->thread->tid};
}

struct finding *check_report(struct check *check, struct report report)
{
    if (report.origin.is_left_out)
        return NULL;
    const uint64_t key[] = {(uintptr_t)check->rule + report.is_warning,
                            (uintptr_t)report.origin.function,
                            (uint64_t)report.origin.stack << 32 | report.origin.site};
    void **slot = map_slot(&checks_of(check->process)->repeats, key, sizeof key);
    struct finding *finding = *slot ? *slot : (*slot = find_or_add(check, &report));
    if (!finding)
        return NULL;
    if (report.repeats_are_error && finding->count)
        finding->severity = SEVERITY_ERROR;
    finding->bytes += report.bytes;
    finding->time += report.time;
    finding->weight += report.weight > 0 ? report.weight : 1;
    struct checker *checker = check->checker;
    if (checker->entering && !checker->faulty.pid && finding->severity == SEVERITY_ERROR)
        note_faulty_thread(checker, finding);
    return finding->count++ ? NULL : finding;
}

static uint32_t site_line(const struct call *call)
{
    struct table_site site;
    return table_read(call_table(call), call->site, TABLE_SITE, &site, sizeof site) ? site.line : 0;
}

struct finding *check_fault(struct check *check, const struct action *action)
{
    const struct call *call = action->call;
    void **slot = map_slot_number(&checks_of(check->process)->explained, call->thread->number);
    if (!*slot)
        *slot = NEW(struct explained);
    *(struct explained *)*slot = (struct explained){call->sequence, site_line(call)};
    check->checker->explaining_rules |= UINT64_C(1) << check->row;
    return check_report(check, (struct report){.origin = origin_of(call)});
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
void reports_see_call(struct process_checks *checks, const struct call *call)
{
    const uint64_t work = VERB_BIT(ENQUEUES) | VERB_BIT(ALLOCATES) | VERB_BIT(FREES) |
                          VERB_BIT(BUILDS) | VERB_BIT(REQUIRES);
    uint64_t thread = call->thread->number;
    if (!(call->function->meaning->verbs & work))
        return;
    free(map_get_number(&checks->explained, thread));
    map_remove(&checks->explained, &thread, sizeof thread);
}

/* Under a higher API, or a runtime's front, the user never wrote the call's name, so theirs takes
 * its place. */
void finding_say(struct finding *finding, struct text *message)
{
    const char *name = finding->function->name,
               *written = place_written_call(finding->place, finding->function);
    char *text = text_take(message), *found = strstr(text, name);
    if (!found || !written) {
        finding->message = text;
        return;
    }
    text_bytes(message, text, found - text);
    text_safe(message, written);
    text_add(message, found + strlen(name));
    finding->message = text_take(message);
    free(text);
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
