/* One line for each call, in order of entry, like strace. */
#include "model/places/places.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "text/phrase.h"
#include "views/completeness.h"
#include "views/log_calls.h"
#include "views/memo.h"
#include "views/scalar.h"
#include "views/whereabouts.h"

enum { QUESTIONS_SHOWN = 8 };

struct log {
    struct view view;
    const struct process *first_process;
    struct call_printer calls;
    struct number_map tags;    /* by process */
    struct number_map put_off; /* running calls that a filter may yet choose */
    struct frame_filter *filter;
    struct places *places;
    const struct function *run_function; /* of the last calls, if they were questions */
    uint64_t run_length;
};

/* Lines of the first process's main thread have no tag, so a simple program's log is plain. */
static void *make_tag(void *context, const void *key)
{
    const struct log *log = context;
    const struct process *process = key;
    bool is_in_job = process_has_whereabouts(process);
    struct text tag = {0};
    text_add(&tag, "  ");
    if (is_in_job) {
        text_char(&tag, '[');
        text_whereabouts(&tag, process);
        text_add(&tag, "] ");
    }
    if (is_in_job || process != log->first_process)
        text_format(&tag, "[pid %d] ", process->control.pid);
    return phrase_take(&tag);
}

__attribute__((always_inline)) static inline void begin_line(struct log *log,
                                                             const struct call *call, int64_t time)
{
    struct text *out = log->view.options.out;
    const struct thread *thread = call->thread;
    text_colour(out, DIM);
    text_millionths(out, time > 0 ? time / 1000 : 0);
    text_phrase(out, memo_get(&log->tags, thread->process, make_tag, log));
    if (thread->tid != thread->process->control.pid) {
        text_add(out, "[tid ");
        text_signed(out, thread->tid);
        text_add(out, "] ");
    }
    text_colour(out, PLAIN);
    for (uint32_t depth = call->depth; depth; depth--)
        text_add(out, "  ");
}

static void log_site(struct text *out, const struct call *call)
{
    struct table_site site;
    if (!call->site || !table_read(call_table(call), call->site, TABLE_SITE, &site, sizeof site))
        return;
    const char *file = table_text(call_table(call), site.file, TABLE_BYTES, 0);
    text_colour(out, DIM);
    text_add(out, "  at ");
    text_safe(out, file ? basename(file) : "line");
    text_char(out, file ? ':' : ' ');
    text_unsigned(out, site.line);
    text_colour(out, PLAIN);
}

static void log_front(struct log *log, const struct call *call)
{
    struct text *out = log->view.options.out;
    if (!call->stack || (call->has_returned && !call->function->schema->is_fronted))
        return;
    const struct place *place = places_find(log->places, call->thread->process, call->stack, 0);
    text_colour(out, DIM);
    if (place->front_call) {
        text_add(out, "  from ");
        text_safe(out, place->front_call);
    }
    if (place->location && place->location->file && place->location->line) {
        text_add(out, place->front_call ? " at " : "  at ");
        text_safe(out, basename(place->location->file));
        text_char(out, ':');
        text_unsigned(out, place->location->line);
    }
    text_colour(out, PLAIN);
}

static void end_run(struct log *log)
{
    struct text *out = log->view.options.out;
    if (log->run_length > QUESTIONS_SHOWN) {
        text_format(out, "+++ %lu more ", log->run_length - QUESTIONS_SHOWN);
        text_safe(out, log->run_function->name);
        text_add(out, "; --verbose shows each +++");
        text_end_line(out);
    }
    log->run_function = NULL;
    log->run_length = 0;
}

/* A runtime starts by asking its driver hundreds of questions, which would bury the program's
 * calls.
 */
static bool is_one_too_many(struct log *log, const struct action *action)
{
    const struct function *function = action->call->function;
    bool is_question = function->schema->is_fronted && action_does(action, VERB_PROBES) &&
                       !action->call->thread->process->launch->page.records_repeats &&
                       action->was_complete && !log->view.options.shows_all;
    if (log->run_function && (!is_question || function != log->run_function))
        end_run(log);
    if (!is_question)
        return false;
    log->run_function = function;
    return ++log->run_length > QUESTIONS_SHOWN;
}

static void log_entry(struct observer *observer, const struct action *action)
{
    struct log *log = (struct log *)observer;
    const struct call *call = action->call;
    struct text *out = log->view.options.out;
    if (call->is_left_out) {
        if (!action->was_complete)
            number_map_set(&log->put_off, (uintptr_t)call, log);
        return;
    }
    /* Facts are the hook's own questions, not the program's. */
    if (call->function->is_note &&
        (action_does(action, VERB_DESCRIBES) || action_does(action, VERB_TIMES)) &&
        !log->view.options.shows_all)
        return;
    if (is_one_too_many(log, action))
        return;
    begin_line(log, call, call->begin);
    log_call(&log->calls, action);
    log_site(out, call);
    log_front(log, call);
    text_end_line(out);
}

__attribute__((noinline)) static void log_late_exit(struct log *log, const struct action *action)
{
    const struct call *call = action->call;
    bool was_put_off = number_map_get(&log->put_off, (uintptr_t)call);
    number_map_remove(&log->put_off, (uintptr_t)call);
    if (was_put_off && !call->is_left_out)
        log_entry(&log->view.observer, action);
    if (was_put_off || !call->has_returned)
        return;
    begin_line(log, call, call->end);
    log_resumed_call(&log->calls, action);
    text_end_line(log->view.options.out);
}

/* Only a live log meets a call that is still running. */
static void log_exit(struct observer *observer, const struct action *action)
{
    if (!action->was_complete)
        log_late_exit((struct log *)observer, action);
}

static void begin_process(struct observer *observer, struct process_model *model)
{
    struct log *log = (struct log *)observer;
    if (!log->first_process)
        log->first_process = model->process;
}

static void log_gap(struct observer *observer, struct process_model *model)
{
    struct log *log = (struct log *)observer;
    struct text *out = log->view.options.out;
    end_run(log);
    text_format(out, "+++ calls of process %d are missing here +++", model->process->control.pid);
    text_end_line(out);
}

static void log_folded(struct text *out, const struct folded *folded)
{
    text_add(out, "+++ ");
    text_count(out, folded->count);
    text_add(out, " more ");
    text_safe(out, folded->function->name);
    text_add(out, " = ");
    text_constant(out, folded->function->schema->status, folded->status);
    text_add(out, ", counted only; --no-fold records each +++");
    text_end_line(out);
}

static void end_process(struct observer *observer, struct process_model *model)
{
    struct log *log = (struct log *)observer;
    struct text *out = log->view.options.out;
    end_run(log);
    call_printer_clear(&log->calls);
    ARRAY_EACH(folded, model->process->folded)
        if (folded_is_shown(folded, model))
            log_folded(out, folded);
    if (process_ending(model->process) <= ENDING_CALLED_EXIT)
        return;
    text_add(out, "+++ ");
    text_ending(out, model->process);
    text_add(out, " +++");
    text_end_line(out);
}

static void log_free(struct view *view)
{
    struct log *log = (struct log *)view;
    number_map_clear(&log->put_off, NULL);
    number_map_clear(&log->tags, free);
    places_free(log->places);
    frame_filter_free(log->filter);
    free(log);
}

struct view *log_view_new(const struct view_options *options)
{
    struct log *log = NEW(struct log);
    log->view = (struct view){
        .observer = {.depth = MODEL_OBJECTS,
                     .process_begin = begin_process,
                     .before = log_entry,
                     .after = log_exit,
                     .gap = log_gap,
                     .process_end = end_process},
        .options = *options,
        .free = log_free,
    };
    log->calls.options = &log->view.options;
    log->filter = frame_filter_new();
    log->places = places_new(log->filter);
    return &log->view;
}
