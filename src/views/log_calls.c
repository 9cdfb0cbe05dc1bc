#include "views/log_calls.h"

#include "text/escape.h"
#include "views/log_values.h"
#include "views/memo.h"

struct param_wording {
    const struct member *param;
    const struct member *counted; /* the input array whose count it is, or NULL */
    struct phrase *label;         /* empty for the index of a kernel's argument */
};

typedef ARRAY(struct param_wording) param_wordings;

/* What is the same in each line of one function. */
struct wording {
    struct phrase *name;
    struct phrase *success;         /* its result, if that is a status of 0; else NULL */
    param_wordings params, outputs; /* the second borrows its labels */
};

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

static struct param_wording word_param(const struct view_options *options,
                                       const struct function *function, const struct member *param)
{
    const struct effect *sets = function_effect(function, VERB_SETS_ARGUMENT);
    struct text label = {0};
    if (!sets || operand_member(sets->operands[KEY_INDEX]) != param)
        text_format(&label, "%s=", param->name);
    return (struct param_wording){
        param, options->shows_all ? NULL : array_counted_by(function, param), phrase_take(&label)};
}

static void *make_wording(void *context, const void *key)
{
    const struct view_options *options = ((struct call_printer *)context)->options;
    const struct function *function = key;
    struct wording *wording = NEW(struct wording);
    wording->name = name_phrase(function, options->out->has_colour);
    if (function->status == &function->result) {
        struct text success = {0};
        text_add(&success, " = ");
        text_constant(&success, function->schema->status, 0);
        wording->success = phrase_take(&success);
    }
    ARRAY_EACH(param, function->params)
        if (param != function->status)
            ARRAY_PUSH(wording->params, word_param(options, function, param));
    ARRAY_EACH(each, wording->params)
        if (each->param->is_output)
            ARRAY_PUSH(wording->outputs, *each);
    return wording;
}

static void wording_free(void *pointer)
{
    struct wording *wording = pointer;
    ARRAY_EACH(param, wording->params)
        free(param->label);
    ARRAY_FREE(wording->params);
    ARRAY_FREE(wording->outputs);
    free(wording->name);
    free(wording->success);
    free(wording);
}

static inline const struct wording *wording_of(struct call_printer *calls, const struct call *call)
{
    return memo_get(&calls->wordings, call->function, make_wording, calls);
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

__attribute__((always_inline)) static inline void log_params(struct value_printer *printer,
                                                             const param_wordings *params)
{
    const struct call *call = printer->action->call;
    struct text *out = printer->options->out;
    const struct member *decoded = NULL;
    struct value value = {.kind = VALUE_BYTES};
    text_char(out, '(');
    size_t start = out->size;
    ARRAY_EACH(each, *params) {
        if (each->counted) {
            call_load(call, decoded = each->counted, &value);
            if (is_implied(printer, each->param, &value))
                continue;
        }
        if (!log_plain(printer, each->param, each->label)) {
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

__attribute__((always_inline)) static inline void log_result(struct value_printer *printer,
                                                             const struct wording *wording)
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

void log_call(struct call_printer *calls, const struct action *action)
{
    const struct wording *wording = wording_of(calls, action->call);
    struct value_printer printer = {calls->options, action, 0};
    text_phrase(calls->options->out, wording->name);
    log_params(&printer, &wording->params);
    if (!action->call->has_returned)
        text_add(calls->options->out, " <unfinished ...>");
    else if (!action->call->function->is_note)
        log_result(&printer, wording);
}

void log_resumed_call(struct call_printer *calls, const struct action *action)
{
    const struct wording *wording = wording_of(calls, action->call);
    struct value_printer printer = {calls->options, action, 0};
    text_add(calls->options->out, "<... ");
    text_phrase(calls->options->out, wording->name);
    text_add(calls->options->out, " resumed>");
    log_params(&printer, &wording->outputs);
    log_result(&printer, wording);
}

void call_printer_free(struct call_printer *calls)
{
    number_map_clear(&calls->wordings, wording_free);
}
