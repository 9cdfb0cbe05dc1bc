/* One line for each call, in order of entry, like strace. */
#include "model/places.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "views/completeness.h"
#include "views/log_values.h"
#include "views/scalar.h"

enum { QUESTIONS_SHOWN = 8 };

struct log {
    struct view view;
    const struct process *first_process;
    struct frame_filter *filter;
    struct places *places;
    const struct function *run_function; /* of the last calls, if they were questions */
    uint64_t run_length;
};

/* Lines of the first process's main thread have no tag, so a simple program's log is plain. */
static void begin_line(struct log *log, const struct call *call, int64_t time)
{
    struct text *out = log->view.options.out;
    const struct thread *thread = call->thread;
    uint64_t microseconds = time > 0 ? time / 1000 : 0;
    text_colour(out, DIM);
    text_unsigned(out, microseconds / 1000000);
    text_char(out, '.');
    text_padded(out, microseconds % 1000000, 6);
    text_add(out, "  ");
    if (thread->process != log->first_process)
        text_format(out, "[pid %d] ", thread->process->control.pid);
    if (thread->tid != thread->process->control.pid) {
        text_add(out, "[tid ");
        text_signed(out, thread->tid);
        text_add(out, "] ");
    }
    text_colour(out, PLAIN);
    text_spaces(out, 2 * call->depth);
}

static void log_name(struct text *out, const struct function *function)
{
    text_colour(out, function->is_note ? BLUE : BOLD);
    if (function->is_note) {
        text_add(out, function->schema->api);
        text_char(out, ':');
    }
    text_safe(out, function->name);
    text_colour(out, PLAIN);
}

/* A count says nothing new beside its whole array, or as 0 beside NULL. */
static bool is_implied(const struct value_printer *printer, const struct member *count)
{
    const struct call *call = printer->action->call;
    ARRAY_EACH(param, call->function->params) {
        if (param->count != count || param->is_output || printer->options->shows_all)
            continue;
        struct value value = call_value(call, param);
        if (value_is_address(&value))
            return !value.number && !call_number(call, count);
        if (value.kind == VALUE_BYTES)
            return log_object_of(printer, &value);
        return !value.is_cut && (value.kind == VALUE_MAP ||
                                 (value.kind == VALUE_LIST && call_number(call, count) <= 16));
    }
    return false;
}

static bool needs_label(const struct value_printer *printer, const struct member *param,
                        const struct value *value)
{
    const struct effect *sets =
        function_effect(printer->action->call->function, VERB_SETS_ARGUMENT);
    if (sets && operand_member(sets->operands[KEY_INDEX]) == param)
        return false;
    if (param->is_output)
        return true;
    if (log_object_of(printer, value))
        return value_is_address(value) && !sets;
    enum type_kind kind = value->kind == VALUE_SCALAR ? value->type->kind : TYPE_VOID;
    /* A truth value's name does not say what is true. */
    return !(kind == TYPE_FLAGS && value->number) &&
           !(kind == TYPE_ENUM && value->type->constants.count > 4);
}

static void log_params(struct value_printer *printer, bool only_outputs)
{
    const struct call *call = printer->action->call;
    struct text *out = printer->options->out;
    const char *separator = "";
    ARRAY_EACH(param, call->function->params) {
        if (param == call->function->status || (only_outputs && !param->is_output) ||
            (param->type->kind == TYPE_INTEGER && is_implied(printer, param)))
            continue;
        struct value value = call_value(call, param);
        text_add(out, separator);
        separator = ", ";
        if (needs_label(printer, param, &value)) {
            text_add(out, param->name);
            text_char(out, '=');
        }
        log_value(printer, &value);
    }
    if (!call->function->declaration)
        text_add(out, "...");
}

static void log_result(struct value_printer *printer)
{
    const struct call *call = printer->action->call;
    const struct function *function = call->function;
    struct text *out = printer->options->out;
    bool is_error = out->has_colour && call_is_error(call);
    if (function->result.type->size) {
        struct value result = call_value(call, &function->result);
        result.at_exit = true;
        text_add(out, " = ");
        if (is_error)
            text_colour(out, RED);
        log_value(printer, &result);
        if (call->status && function->status != &function->result) {
            text_add(out, " (");
            text_constant(out, function->schema->status, call_status(call));
            text_char(out, ')');
        }
    }
    text_colour(out, PLAIN);
    text_colour(out, DIM);
    text_add(out, "  <");
    text_duration(out, call->end - call->begin, "");
    text_char(out, '>');
    text_colour(out, PLAIN);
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
    if (!call->stack || !call->function->schema->is_fronted)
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
    if (!is_question || function != log->run_function)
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
    struct value_printer printer = {&log->view.options, action, 0};
    /* Facts are the hook's own questions, not the program's. */
    if (call->function->is_note &&
        (action_does(action, VERB_DESCRIBES) || action_does(action, VERB_TIMES)) &&
        !log->view.options.shows_all)
        return;
    if (is_one_too_many(log, action))
        return;
    begin_line(log, call, call->begin);
    log_name(out, call->function);
    text_char(out, '(');
    log_params(&printer, false);
    text_char(out, ')');
    if (!call->has_returned)
        text_add(out, " <unfinished ...>");
    else if (!call->function->is_note)
        log_result(&printer);
    log_site(out, call);
    log_front(log, call);
    text_end_line(out);
}

/* Only a live log meets a call that is still running. */
static void log_exit(struct observer *observer, const struct action *action)
{
    struct log *log = (struct log *)observer;
    const struct call *call = action->call;
    struct text *out = log->view.options.out;
    struct value_printer printer = {&log->view.options, action, 0};
    if (action->was_complete || !call->has_returned)
        return;
    begin_line(log, call, call->end);
    text_add(out, "<... ");
    log_name(out, call->function);
    text_add(out, " resumed>(");
    log_params(&printer, true);
    text_char(out, ')');
    log_result(&printer);
    text_end_line(out);
}

static void begin_process(struct observer *observer, struct process_model *model)
{
    struct log *log = (struct log *)observer;
    if (!log->first_process)
        log->first_process = model->process;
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
    struct text *out = ((struct view *)observer)->options.out;
    end_run((struct log *)observer);
    ARRAY_EACH(folded, model->process->folded)
        if (!space_of(model, folded->function->schema)->is_hidden)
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
    places_free(log->places);
    frame_filter_free(log->filter);
    free(log);
}

struct view *log_view_new(const struct view_options *options)
{
    struct log *log = NEW(struct log);
    log->view = (struct view){
        .observer = {MODEL_OBJECTS, begin_process, log_entry, log_exit, end_process},
        .options = *options,
        .free = log_free,
    };
    log->filter = frame_filter_new();
    log->places = places_new(log->filter);
    return &log->view;
}
