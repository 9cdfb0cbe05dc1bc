#include "views/log_calls.h"

#include "text/escape.h"
#include "text/phrase.h"
#include "views/log_values.h"
#include "views/memo.h"
#include "views/scalar.h"

/* Most arguments are what they were in the function's last call, and so is their text. */
struct last_argument {
    uint64_t number;
    struct object *object; /* that a handle named; it is held, so no other can take its address */
    size_t size;           /* of the text; 0 if there is none */
    char text[2 * PHRASE_BLOCK];
};

struct param_wording {
    const struct member *param;
    const struct member *counted; /* the input array whose count it is, or NULL */
    struct phrase *label;         /* empty for the index of a kernel's argument */
    struct last_argument last;
};

typedef ARRAY(struct param_wording) param_wordings;

/* What is the same in each line of one function. */
struct wording {
    struct phrase *name;
    struct phrase *success; /* its result, if that is a status of 0; else NULL */
    param_wordings params;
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
    return (struct param_wording){.param = param,
                                  .counted =
                                      options->shows_all ? NULL : array_counted_by(function, param),
                                  .label = phrase_take(&label)};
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
    return wording;
}

static void wording_free(void *pointer)
{
    struct wording *wording = pointer;
    ARRAY_EACH(param, wording->params) {
        object_drop(param->last.object);
        free(param->label);
    }
    ARRAY_FREE(wording->params);
    free(wording->name);
    free(wording->success);
    free(wording);
}

static inline const struct wording *wording_of(struct call_printer *calls, const struct call *call)
{
    return memo_get(&calls->wordings, call->function, make_wording, calls);
}

/* A count says nothing new beside its whole array, or as 0 beside NULL. */
static inline bool is_implied(const struct value_printer *printer, const struct member *count,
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

/* With the comma after it. */
static inline void log_labelled(struct value_printer *printer, const struct param_wording *wording,
                                const struct value *value, struct object *object)
{
    if (needs_label(printer->action, wording->param, value, object))
        text_phrase(printer->options->out, wording->label);
    log_value_as(printer, value, object);
    text_add(printer->options->out, ", ");
}

__attribute__((noinline)) static void log_and_remember(struct value_printer *printer,
                                                       struct param_wording *wording,
                                                       uint64_t number, struct object *object)
{
    struct text *out = printer->options->out;
    struct last_argument *last = &wording->last;
    size_t start = out->size;
    struct value value = {.kind = VALUE_SCALAR, .type = wording->param->type, .number = number};
    log_labelled(printer, wording, &value, object);
    text_room(out, sizeof last->text);
    memcpy(last->text, out->data + start, sizeof last->text);
    /* A kernel that was made outside the window gets its name at its first launch. */
    bool may_change = object_is(object, ROLE_KERNEL) && !object->kernel.name;
    last->size = !may_change && out->size - start <= sizeof last->text ? out->size - start : 0;
    last->number = number;
    object_hold(object);
    object_drop(last->object);
    last->object = object;
}

/* False if it needs decoding. */
__attribute__((always_inline)) static inline bool
log_passed(struct value_printer *printer, struct text *out, struct param_wording *wording)
{
    const struct last_argument *last = &wording->last;
    uint64_t number;
    if (!is_passed_whole(printer->action->call, wording->param, &number))
        return false;
    struct object *object = log_object_of_handle(printer, wording->param->type, number);
    if (number != last->number || object != last->object || !last->size) {
        log_and_remember(printer, wording, number, object);
        return true;
    }
    memcpy(text_room(out, sizeof last->text), last->text, sizeof last->text);
    out->size += last->size;
    return true;
}

__attribute__((always_inline)) static inline void
log_params(struct value_printer *printer, const struct wording *wording, bool only_outputs)
{
    const struct call *call = printer->action->call;
    struct text *out = printer->options->out;
    const struct member *decoded = NULL;
    struct value value = {.kind = VALUE_BYTES};
    text_char(out, '(');
    size_t start = out->size;
    /* A copy, which no byte that is written can change, stays in registers. */
    const param_wordings params = wording->params;
    ARRAY_EACH(each, params) {
        if (only_outputs && !each->param->is_output)
            continue;
        if (each->counted) {
            call_load(call, decoded = each->counted, &value);
            if (is_implied(printer, each->param, &value))
                continue;
        }
        if (log_passed(printer, out, each))
            continue;
        if (each->param != decoded)
            call_load(call, decoded = each->param, &value);
        log_labelled(printer, each, &value, log_object_of(printer, &value));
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
    log_params(&printer, wording, false);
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
    log_params(&printer, wording, true);
    log_result(&printer, wording);
}

void call_printer_clear(struct call_printer *calls)
{
    number_map_clear(&calls->wordings, wording_free);
}
