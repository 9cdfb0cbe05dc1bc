/* One line for each call, in order of entry, like strace. */
#include "model/places.h"
#include "text/escape.h"
#include "text/numbers.h"
#include "text/phrase.h"
#include "views/completeness.h"
#include "views/log_values.h"
#include "views/memo.h"
#include "views/scalar.h"
#include "views/whereabouts.h"

enum { QUESTIONS_SHOWN = 8 };

struct param_wording {
    const struct member *param;
    /* Most are integers or null pointers, which are written without being decoded. */
    enum { PARAM_OTHER, PARAM_INTEGER, PARAM_POINTER } kind;
    const struct member *counted; /* the input array whose count it is, or NULL */
    struct phrase *label;         /* empty for the index of a kernel's argument */
};

/* What is the same in each line of one function. */
struct wording {
    struct phrase *name;
    struct phrase *success; /* its result, if that is a status of 0; else NULL */
    ARRAY(struct param_wording) params;
};

struct log {
    struct view view;
    const struct process *first_process;
    struct number_map wordings, tags; /* by function, and by process */
    struct map put_off;               /* running calls that a filter may yet choose */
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

static void log_moment(struct log *log, const struct process *process, int64_t time)
{
    struct text *out = log->view.options.out;
    uint64_t microseconds = time > 0 ? time / 1000 : 0;
    text_colour(out, DIM);
    text_unsigned(out, microseconds / 1000000);
    text_char(out, '.');
    text_padded(out, microseconds % 1000000, 6);
    text_phrase(out, memo_get(&log->tags, process, make_tag, log));
}

static inline void begin_line(struct log *log, const struct call *call, int64_t time)
{
    struct text *out = log->view.options.out;
    const struct thread *thread = call->thread;
    log_moment(log, thread->process, time);
    if (thread->tid != thread->process->control.pid) {
        text_add(out, "[tid ");
        text_signed(out, thread->tid);
        text_add(out, "] ");
    }
    text_colour(out, PLAIN);
    for (uint32_t depth = call->depth; depth; depth--)
        text_add(out, "  ");
}

static struct phrase *name_phrase(const struct function *function, bool has_colour)
{
    struct text name = {.has_colour = has_colour};
    text_colour(&name, function->is_note ? BLUE : BOLD);
    if (function->is_note)
        text_format(&name, "%s:", function->schema->api);
    text_safe(&name, function->name);
    text_colour(&name, PLAIN);
    return phrase_take(&name);
}

static const struct member *array_counted_by(const struct function *function,
                                             const struct member *count)
{
    ARRAY_EACH(param, function->params)
        if (param->count == count && !param->is_output && count->type->kind == TYPE_INTEGER)
            return param;
    return NULL;
}

static void *make_wording(void *context, const void *key)
{
    const struct view_options *options = context;
    const struct function *function = key;
    const struct effect *sets = function_effect(function, VERB_SETS_ARGUMENT);
    struct wording *wording = NEW(struct wording);
    wording->name = name_phrase(function, options->out->has_colour);
    if (function->status == &function->result) {
        struct text success = {0};
        text_add(&success, " = ");
        text_constant(&success, function->schema->status, 0);
        wording->success = phrase_take(&success);
    }
    ARRAY_EACH(param, function->params) {
        if (param == function->status)
            continue;
        struct text label = {0};
        bool is_index = sets && operand_member(sets->operands[KEY_INDEX]) == param;
        if (!is_index)
            text_format(&label, "%s=", param->name);
        ARRAY_PUSH(wording->params,
                   (struct param_wording){
                       .param = param,
                       .kind = param->type->kind == TYPE_INTEGER   ? PARAM_INTEGER
                               : param->type->kind == TYPE_POINTER ? PARAM_POINTER
                                                                   : PARAM_OTHER,
                       .counted = options->shows_all ? NULL : array_counted_by(function, param),
                       .label = phrase_take(&label)});
    }
    return wording;
}

static void wording_free(void *pointer)
{
    struct wording *wording = pointer;
    ARRAY_EACH(param, wording->params)
        free(param->label);
    ARRAY_FREE(wording->params);
    free(wording->name);
    free(wording->success);
    free(wording);
}

static const struct wording *wording_of(struct log *log, const struct call *call)
{
    return memo_get(&log->wordings, call->function, make_wording, &log->view.options);
}

/* A count says nothing new beside its whole array, or as 0 beside NULL. */
static bool is_implied(const struct value_printer *printer, const struct member *count,
                       const struct value *array)
{
    const struct call *call = printer->action->call;
    if (value_is_address(array))
        return !array->number && !call_number(call, count);
    if (array->kind == VALUE_BYTES)
        return log_object_of(printer, array);
    return !array->is_cut && (array->kind == VALUE_MAP ||
                              (array->kind == VALUE_LIST && call_number(call, count) <= 16));
}

static bool needs_label(const struct action *action, const struct member *param,
                        const struct value *value, const struct object *object)
{
    if (param->is_output)
        return true;
    if (object)
        return value_is_address(value) && !action_does(action, VERB_SETS_ARGUMENT);
    enum type_kind kind = value->kind == VALUE_SCALAR ? value->type->kind : TYPE_VOID;
    /* A truth value's name does not say what is true. */
    return !(kind == TYPE_FLAGS && value->number) &&
           !(kind == TYPE_ENUM && value->type->constants.count > 4);
}

static void log_decoded(struct value_printer *printer, const struct param_wording *wording,
                        const struct value *value)
{
    struct object *object = log_object_of(printer, value);
    if (needs_label(printer->action, wording->param, value, object))
        text_phrase(printer->options->out, wording->label);
    log_value_as(printer, value, object);
}

/* False if it needs decoding. */
static inline bool log_plain(struct text *out, const struct param_wording *wording,
                             const struct call *call)
{
    if (wording->kind == PARAM_OTHER)
        return false;
    const struct type *type = wording->param->type;
    uint64_t number = value_load(type, call->entry.data + wording->param->offset, type->size);
    if (wording->kind == PARAM_POINTER && number)
        return false;
    text_phrase(out, wording->label);
    if (wording->kind == PARAM_POINTER)
        text_add(out, "NULL");
    else
        text_integer(out, type, number);
    return true;
}

static void log_params(struct value_printer *printer, const struct wording *wording,
                       bool only_outputs)
{
    const struct call *call = printer->action->call;
    struct text *out = printer->options->out;
    const struct member *decoded = &call->function->result; /* no parameter yet */
    struct value value = {.kind = VALUE_BYTES};
    text_char(out, '(');
    size_t start = out->size;
    ARRAY_EACH(each, wording->params) {
        if (only_outputs && !each->param->is_output)
            continue;
        if (each->counted) {
            call_load(call, decoded = each->counted, &value);
            if (is_implied(printer, each->param, &value))
                continue;
        }
        if (!log_plain(out, each, call)) {
            if (each->param != decoded)
                call_load(call, decoded = each->param, &value);
            log_decoded(printer, each, &value);
        }
        text_add(out, ", ");
    }
    out->size -= out->size > start ? strlen(", ") : 0;
    if (!call->function->declaration)
        text_add(out, "...");
    text_char(out, ')');
}

static void log_returned(struct value_printer *printer)
{
    const struct call *call = printer->action->call;
    const struct function *function = call->function;
    struct text *out = printer->options->out;
    struct value result;
    call_load(call, &function->result, &result);
    result.at_exit = true;
    text_add(out, " = ");
    if (out->has_colour && call_is_error(call))
        text_colour(out, RED);
    log_value(printer, &result);
    if (call->status && function->status != &function->result) {
        text_add(out, " (");
        text_constant(out, function->schema->status, call_status(call));
        text_char(out, ')');
    }
}

static inline void log_result(struct value_printer *printer, const struct wording *wording)
{
    const struct call *call = printer->action->call;
    struct text *out = printer->options->out;
    if (wording->success && !call->status)
        text_phrase(out, wording->success);
    else if (call->function->result.type->size)
        log_returned(printer);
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
    struct value_printer printer = {&log->view.options, action, 0};
    if (call->is_left_out) {
        if (!action->was_complete)
            *map_slot_number(&log->put_off, (uintptr_t)call) = log;
        return;
    }
    /* Facts are the hook's own questions, not the program's. */
    if (call->function->is_note &&
        (action_does(action, VERB_DESCRIBES) || action_does(action, VERB_TIMES)) &&
        !log->view.options.shows_all)
        return;
    if (is_one_too_many(log, action))
        return;
    const struct wording *wording = wording_of(log, call);
    begin_line(log, call, call->begin);
    text_phrase(out, wording->name);
    log_params(&printer, wording, false);
    if (!call->has_returned)
        text_add(out, " <unfinished ...>");
    else if (!call->function->is_note)
        log_result(&printer, wording);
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
    if (action->was_complete)
        return;
    uint64_t key = (uintptr_t)call;
    bool was_put_off = map_get_number(&log->put_off, key);
    map_remove(&log->put_off, &key, sizeof key);
    if (was_put_off && !call->is_left_out)
        log_entry(observer, action);
    if (was_put_off || !call->has_returned)
        return;
    const struct wording *wording = wording_of(log, call);
    begin_line(log, call, call->end);
    text_add(out, "<... ");
    text_phrase(out, wording->name);
    text_add(out, " resumed>");
    log_params(&printer, wording, true);
    log_result(&printer, wording);
    text_end_line(out);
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
    struct text *out = ((struct view *)observer)->options.out;
    end_run((struct log *)observer);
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
    number_map_clear(&log->wordings, wording_free);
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
    log->filter = frame_filter_new();
    log->places = places_new(log->filter);
    return &log->view;
}
