#include "views/filter/sieve.h"

#include "text/escape.h"
#include "text/numbers.h"
#include "views/completeness.h"
#include "views/filter/chosen_work.h"
#include "views/filter/classes.h"
#include "views/filter/lives.h"
#include "views/filter/patterns.h"

struct sieve {
    struct observer observer;
    const struct selection *selection;
    struct patterns patterns;
    class_set classes, classes_left_out;
    life_list lives;
    struct chosen_work work;

    struct recording *recording;
    uint64_t unplaced; /* calls that were only counted, and may have been chosen */
    bool has_met_thread, has_chosen;
};

static bool is_of_chosen_kind(struct sieve *sieve, const struct function *function,
                              const struct call *call)
{
    if (!patterns_choose(&sieve->patterns, function))
        return false;
    if (!sieve->selection->classes.count)
        return true;
    class_set classes = classes_of(function, call);
    return (classes & sieve->classes) && !(classes & sieve->classes_left_out);
}

/* A call that its process did not outlive is slower than any. */
static bool is_slower(const struct call *call, int64_t duration)
{
    const struct process *process = call->thread->process;
    if (call->has_returned || call->function->is_note)
        return !call->function->is_note && call->end - call->begin > duration;
    return !process->is_running || process_now(process) - call->begin > duration;
}

static bool is_chosen(struct sieve *sieve, const struct action *action)
{
    const struct selection *selection = sieve->selection;
    const struct call *call = action->call;
    if (action_does(action, VERB_TIMES))
        return chosen_work_is_timed_by(&sieve->work, call);
    /* These two come first, as they also learn whether there is such a thread or object. */
    bool is_in_thread =
        !selection->tids.count || number_set_has(&selection->tids, call->thread->tid);
    bool is_in_life = !sieve->lives.count || lives_include(&sieve->lives, action);
    sieve->has_met_thread |= is_in_thread;
    return is_in_thread && is_in_life && selection_has_time(selection, call->begin) &&
           (!selection->only_failed || call->failed) &&
           (!selection->least_duration || is_slower(call, selection->least_duration)) &&
           is_of_chosen_kind(sieve, call->function, call);
}

static void mark_origin(struct origin *origin, const struct call *call)
{
    if (origin->function == call->function && origin->time == call->begin)
        origin->is_left_out = call->is_left_out;
}

static void judge(struct sieve *sieve, const struct action *action)
{
    struct call *call = (struct call *)action->call;
    call->is_left_out = !is_chosen(sieve, action);
    sieve->has_chosen |= !call->is_left_out;
    sieve->recording->chosen_calls += !call->is_left_out && !call->function->is_note;
    /* The model made these before the call was judged, and a finding may lie at any of them. */
    ARRAY_EACH(made, action->made)
        mark_origin(&(*made)->made, call);
    if (action->command)
        mark_origin(&action->command->origin, call);
    ARRAY_EACH(conflict, action->conflicts)
        if (conflict->later_command)
            mark_origin(&conflict->later_command->origin, call);
}

static void before(struct observer *observer, const struct action *action)
{
    struct sieve *sieve = (struct sieve *)observer;
    judge(sieve, action);
    if (action_does(action, VERB_ENQUEUES) || action_does(action, VERB_RUNS))
        chosen_work_see(&sieve->work, action->call);
}

/* A call that was still running at its entry had no result, duration or new objects. */
static void after(struct observer *observer, const struct action *action)
{
    if (!action->was_complete && action->call->is_left_out)
        judge((struct sieve *)observer, action);
}

/* Of a call that was only counted, nothing is known but its function and its result. */
static void judge_folded(struct sieve *sieve, struct folded *folded)
{
    const struct selection *selection = sieve->selection;
    bool needs_more = selection->tids.count || selection->from || selection->to ||
                      selection->least_duration || selection->objects.count;
    bool fits = is_of_chosen_kind(sieve, folded->function, NULL) &&
                (!selection->only_failed || folded->status);
    folded->is_left_out = !fits || needs_more;
    sieve->has_chosen |= !folded->is_left_out;
    sieve->recording->chosen_calls += folded->is_left_out ? 0 : folded->count;
    sieve->unplaced += fits && needs_more ? folded->count : 0;
}

static void end_process(struct observer *observer, struct process_model *model)
{
    struct sieve *sieve = (struct sieve *)observer;
    ARRAY_EACH(folded, model->process->folded)
        if (!space_of(model, folded->function->schema)->is_hidden)
            judge_folded(sieve, folded);
    patterns_process_end(&sieve->patterns, model->process);
    lives_process_end(&sieve->lives, model);
    chosen_work_process_end(&sieve->work, model->process);
}

static bool parse_classes(struct sieve *sieve, struct error *error)
{
    filter_terms terms = {0};
    bool is_read = filter_terms_parse(&terms, &sieve->selection->classes, error);
    sieve->classes = filter_terms_take_rest(&terms) ? ~0U : 0;
    ARRAY_EACH(term, terms) {
        class_set named = is_read ? class_named(term->word, error) : 0;
        *(term->is_negated ? &sieve->classes_left_out : &sieve->classes) |= named;
        is_read = named;
    }
    filter_terms_free(&terms);
    return is_read;
}

/* The option that has a faulty one, or NULL. */
static const char *parse_lists(struct sieve *sieve, struct error *error)
{
    if (!filter_terms_parse(&sieve->patterns.terms, &sieve->selection->functions, error))
        return "function";
    if (!parse_classes(sieve, error))
        return "class";
    return lives_parse(&sieve->lives, &sieve->selection->objects, error) ? NULL : "object";
}

struct sieve *sieve_new(const struct selection *selection, struct error *error)
{
    struct sieve *sieve = NEW(struct sieve);
    sieve->observer =
        (struct observer){.depth = selection->objects.count ? MODEL_ORDER : MODEL_CALLS,
                          .before = before,
                          .after = after,
                          .process_end = end_process};
    sieve->selection = selection;
    struct error cause;
    const char *faulty = parse_lists(sieve, &cause);
    if (!faulty)
        return sieve;
    error_set(error, "--%s: %s", faulty, cause.message);
    sieve_free(sieve);
    return NULL;
}

void sieve_free(struct sieve *sieve)
{
    if (!sieve)
        return;
    patterns_free(&sieve->patterns);
    lives_free(&sieve->lives);
    free(sieve);
}

struct observer *sieve_observer(struct sieve *sieve, struct recording *recording)
{
    sieve->recording = recording;
    return &sieve->observer;
}

/* The first is the error, if nothing was chosen. Takes over the text. */
static bool complain(const struct sieve *sieve, struct text *complaint, struct text *out,
                     struct error *error)
{
    char *message = text_take(complaint);
    if (sieve->has_chosen || error->message[0]) {
        text_begin_message(out, YELLOW, "warning: ");
        text_add(out, message);
        text_end_line(out);
    } else {
        error_set(error, "%s", message);
    }
    free(message);
    return sieve->has_chosen;
}

static bool complain_of_unmet(const struct sieve *sieve, struct text *out, struct error *error)
{
    struct text complaint = {0};
    bool is_sound = true;
    ARRAY_EACH(term, sieve->patterns.terms) {
        if (!term->was_met) {
            text_unmet_pattern(&complaint, &sieve->patterns, term->word);
            is_sound &= complain(sieve, &complaint, out, error);
        }
    }
    ARRAY_EACH(life, sieve->lives) {
        if (!life->was_met) {
            text_unmet_life(&complaint, life);
            is_sound &= complain(sieve, &complaint, out, error);
        }
    }
    if (sieve->has_met_thread || !sieve->selection->tids.count)
        return is_sound;
    text_add(&complaint, "--tid: no such thread made a call; `xputrace log` shows those that did");
    return complain(sieve, &complaint, out, error);
}

void text_choice(struct text *out, const struct recording *recording)
{
    uint64_t calls = recording_calls(recording);
    text_safe(out, recording->filter);
    text_add(out, " chose ");
    text_count(out, recording->chosen_calls);
    text_add(out, " of ");
    text_count(out, calls);
    text_format(out, " call%s", plural(calls));
}

bool sieve_explain(const struct sieve *sieve, struct text *out, struct error *error)
{
    if (!complain_of_unmet(sieve, out, error))
        return false;
    text_begin_message(out, BLUE, "note: ");
    text_choice(out, sieve->recording);
    if (sieve->unplaced) {
        text_add(out, ". It cannot judge ");
        text_count(out, sieve->unplaced);
        text_add(out, " that were only counted; --no-fold records each");
    }
    text_end_line(out);
    return true;
}
