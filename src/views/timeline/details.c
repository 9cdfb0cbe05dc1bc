#include "views/timeline/details.h"

#include "model/names.h"
#include "text/escape.h"
#include "text/phrase.h"
#include "views/findings/findings.h"
#include "views/log_values.h"
#include "views/scalar.h"

static void clear(struct details *details)
{
    details->list.count = details->values.size = 0;
}

/* Ends the last value, and gives the text to which the next is written. */
static inline struct text *add(struct details *details, const char *name)
{
    text_char(&details->values, '\0');
    ARRAY_PUSH(details->list, (struct detail){name, details->values.size});
    return &details->values;
}

static void end(struct details *details)
{
    memset(text_room(&details->values, TEXT_BLOCK), 0, TEXT_BLOCK);
    details->values.size++;
}

/* The commonest arguments, as log_value would write them. False for any other. */
static inline bool add_passed(struct text *text, const struct value_printer *printer,
                              const struct member *param)
{
    const struct type *type = param->type;
    uint64_t number;
    if (!is_passed_whole(printer->action->call, param, &number))
        return false;
    struct object *object = log_object_of_handle(printer, type, number);
    if (object)
        text_object(text, object);
    else if (type->kind == TYPE_INTEGER)
        text_integer(text, type, number);
    else if (type->kind == TYPE_POINTER)
        text_add(text, "NULL");
    else
        return false;
    return true;
}

static inline void add_decoded(struct value_printer *printer, const struct member *param)
{
    struct value value;
    call_load(printer->action->call, param, &value);
    log_value(printer, &value);
}

static void add_call(struct details *details, const struct action *action)
{
    const struct call *call = action->call;
    const struct function *function = call->function;
    struct view_options options = {.out = &details->values};
    struct value_printer printer = {.options = &options, .action = action};
    ARRAY_EACH(param, function->params)
        if (!add_passed(add(details, param->name), &printer, param))
            add_decoded(&printer, param);
    if (call->has_returned && function->result.type->size) {
        struct value result;
        call_load(call, &function->result, &result);
        result.at_exit = true;
        add(details, "returned");
        log_value(&printer, &result);
    }
    if (call->status && function->status != &function->result)
        text_constant(add(details, "failure"), function->schema->status, call_status(call));
}

static void add_execution(struct details *details, const struct execution *execution)
{
    if (execution->bytes)
        text_unsigned(add(details, "bytes"), execution->bytes);
    text_safe(add(details, "submitted_by"), execution->submitter.origin.function->name);
}

static void *describe_place(void *context, const void *place)
{
    (void)context;
    struct text text = {0};
    text_frame(&text, ((const struct place *)place)->location);
    return phrase_take(&text);
}

static void add_place(struct details *details, const char *name, const struct place *place)
{
    if (place && place->location)
        text_phrase(add(details, name), memo_get(&details->places, place, describe_place, NULL));
}

void details_of_slice(struct details *details, const struct slice *slice, const struct place *place)
{
    clear(details);
    if (slice->action)
        add_call(details, slice->action);
    if (slice->execution)
        add_execution(details, slice->execution);
    if (slice->is_unfinished)
        text_add(add(details, "unfinished"), "its process ended first");
    add_place(details, "location", place);
    end(details);
}

void details_of_finding(struct details *details, const struct finding *finding)
{
    char *message = finding_message(finding);
    clear(details);
    text_add(add(details, "severity"), severity_names[finding->severity]);
    text_add(add(details, "message"), message);
    text_unsigned(add(details, "count"), finding->count);
    add_place(details, "location", finding->place);
    ARRAY_EACH(related, finding->related)
        add_place(details, related->role, related->place);
    end(details);
    free(message);
}

void details_free(struct details *details)
{
    ARRAY_FREE(details->list);
    text_free(&details->values);
    number_map_clear(&details->places, free);
}
