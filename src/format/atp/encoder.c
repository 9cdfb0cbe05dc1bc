#include "format/atp/encoder.h"

/* A trace has a pointer's target or its address, never both. This stands for the address. */
enum { SOME_ADDRESS = 1 };

struct encoding {
    struct encoder *encoder;
    const struct dialect *dialect;
    const struct function *function;
    bool has_unknown_name;
};

/* Numbers and constants, with | between them. */
static bool read_scalar(struct encoding *encoding, struct slice text, uint64_t *number)
{
    *number = 0;
    do {
        uint64_t part = 0;
        struct slice word = slice_take_field(&text, '|');
        if (!slice_number(word, &part)) {
            const struct constant *constant =
                map_get(&encoding->dialect->constants, word.at, slice_size(word));
            if (!constant && !(slice_is_name(word) && slice_find(word, "_")))
                return false;
            if (!constant && !encoding->encoder->unknown_name.at)
                encoding->encoder->unknown_name = word;
            encoding->has_unknown_name |= !constant;
            part = constant ? constant->number : 0;
        }
        *number |= part;
    } while (slice_size(text));
    return true;
}

static void store(byte_array *bytes, size_t offset, const struct type *type, uint64_t number)
{
    if (type->size)
        memcpy(bytes->items + offset, &number, type->size < 8 ? type->size : 8);
}

/* Fills the room at `offset` of the target. */
static bool read_element(struct encoding *encoding, const struct type *type, struct slice text,
                         size_t offset)
{
    uint64_t number;
    if (type->kind == TYPE_STRUCT && slice_unwrap(&text, "{}")) {
        ARRAY_EACH(field, type->fields)
            if (!read_element(encoding, field->type, lines_take_item(&text),
                              offset + field->offset))
                return false;
        return true;
    }
    if (!type_is_scalar(type) || type->kind == TYPE_FLOAT || !read_scalar(encoding, text, &number))
        return false;
    store(&encoding->encoder->target, offset, type, number);
    return true;
}

static bool read_list(struct encoding *encoding, const struct type *element, struct slice text)
{
    byte_array *target = &encoding->encoder->target;
    if (element->kind != TYPE_STRUCT)
        slice_unwrap(&text, "{}");
    while (slice_size(text) && !slice_is(text, "...")) {
        bytes_add(target, NULL, element->size);
        if (!read_element(encoding, element, lines_take_item(&text), target->count - element->size))
            return false;
    }
    return true;
}

/* Only the answers to queries have escapes. */
static void read_string(byte_array *target, struct slice text, bool has_escapes)
{
    static const char letters[] = "nrt\"", meanings[] = "\n\r\t\"";
    for (const char *at = text.at; at < text.end; at++) {
        const char *letter =
            has_escapes && *at == '\\' && at + 1 < text.end ? strchr(letters, at[1]) : NULL;
        if (*at != '\r')
            ARRAY_PUSH(*target, letter ? meanings[letter - letters] : *at);
        at += letter != NULL;
    }
}

static bool read_kernel_argument(struct encoder *encoder, struct slice text, uint64_t size,
                                 bool *is_cut)
{
    uint64_t low;
    if (!slice_number(text, &low))
        return false;
    uint64_t handle = handles_complete(&encoder->handles, (uint32_t)low);
    bool is_whole = low > UINT32_MAX && low >> 32 != UINT32_MAX;
    bool is_handle = !is_whole && handle;
    bytes_add(&encoder->target, is_handle ? &handle : &low, is_handle || is_whole ? 8 : 4);
    *is_cut = encoder->target.count < size;
    return true;
}

static uint64_t stored(const struct encoder *encoder, const struct member *param)
{
    uint64_t number = 0;
    memcpy(&number, encoder->entry.items + param->offset, param->type->size);
    return number;
}

/* NULL if the description does not say. */
static const struct type *element_of(const struct encoder *encoder, const struct member *param)
{
    const struct constant *selector =
        param->select ? type_constant(param->select->type, stored(encoder, param->select)) : NULL;
    const struct type *type = !param->select ? param->type->target
                              : selector     ? selector->selects
                                             : NULL;
    return type && type->kind == TYPE_ARRAY ? type->target : type;
}

/* What no rule depends on, such as the answer to a query, is left out if it cannot be read. */
static bool attach(struct encoding *encoding, const struct member *param, struct slice text)
{
    struct encoder *encoder = encoding->encoder;
    const struct type *element = element_of(encoder, param);
    bool is_read = true, is_cut = false;
    encoder->target.count = 0;
    if (!element || (param->is_output && encoder->status && !param->always))
        return true;
    slice_unwrap(&text, "[]");
    if (element->kind == TYPE_CHAR) {
        slice_unwrap(&text, "\"\"");
        read_string(&encoder->target, text, param->is_output);
    } else if (element->kind == TYPE_VOID) {
        is_read = param->index &&
                  read_kernel_argument(encoder, text, stored(encoder, param - 1), &is_cut);
    } else {
        is_read = read_list(encoding, element, text);
    }
    if (is_read)
        bytes_attach(param->is_output ? &encoder->exit : &encoder->entry, param->index,
                     encoder->target.items, encoder->target.count, is_cut);
    return is_read || param->select || element->kind == TYPE_POINTER;
}

static bool has_target(struct slice text)
{
    return slice_starts(text, "[") || slice_starts(text, "\"") || slice_starts(text, "{");
}

/* On Windows a few pointers are written without their 0x. */
static bool read_bare_address(const struct member *param, struct slice text, uint64_t *number)
{
    char *prefixed = memory_format("0x%.*s", SLICE_SHOWN(text));
    bool is_read = param->type->kind == TYPE_POINTER && slice_number(slice_of(prefixed), number);
    free(prefixed);
    return is_read;
}

static bool read_argument(struct encoding *encoding, const struct member *param, struct slice text)
{
    uint64_t number = SOME_ADDRESS;
    if (param->type->kind == TYPE_POINTER && has_target(text)) {
        if (param != encoding->function->status && member_has_target(param) &&
            !attach(encoding, param, text))
            return false;
    } else if (!read_scalar(encoding, text, &number) && !read_bare_address(param, text, &number)) {
        return false;
    }
    store(&encoding->encoder->entry, param->offset, param->type, number);
    return true;
}

static void read_guessed(struct encoding *encoding, const struct member *param, struct slice text)
{
    byte_array *entry = &encoding->encoder->entry;
    uint64_t number = SOME_ADDRESS;
    dialect_take_name(&text);
    if (member_has_target(param)) {
        slice_unwrap(&text, "\"\"");
        bytes_attach(entry, param->index, text.at, slice_size(text), false);
    } else if (!slice_number(text, &number)) {
        return;
    }
    store(entry, param->offset, param->type, number);
}

/* A program need not ask for the status. Then a null result is all that says that a call failed. */
static bool read_outcome(struct encoding *encoding, const struct call_line *call)
{
    struct encoder *encoder = encoding->encoder;
    const struct function *function = encoding->function;
    const struct member *result = &function->result, *status = function->status;
    uint64_t number = 0, code = 0;
    if (result->type->size && !read_scalar(encoding, call->result, &number))
        return false;
    store(&encoder->exit, result->offset, result->type, number);
    if (!status)
        return true;
    struct slice text = status == result ? call->result : call->arguments[status->index];
    bool is_given = status == result || slice_unwrap(&text, "[]");
    if (is_given && !read_scalar(encoding, text, &code))
        return false;
    if (slice_is(text, HSA_EARLY_STOP))
        code = 0;
    if (encoding->has_unknown_name || (!is_given && !number))
        code = type_constant_named(function->schema->status, "UNKNOWN_ERROR")->number;
    store(&encoder->exit, 0, function->schema->status, encoder->status = code);
    return true;
}

/* RCP leaves out the separator before the last argument of clSetKernelExecInfo. */
static void part_last_argument(struct call_line *call)
{
    struct slice *last = &call->arguments[call->count - 1];
    const char *second = slice_ends(*last, "NULL") ? last->end - 4 : slice_find(*last, "[");
    if (second && second > last->at) {
        call->arguments[call->count++] = (struct slice){second, last->end};
        last->end = second;
    }
}

static bool fit_arguments(struct call_line *call, size_t wanted, struct error *error)
{
    if (call->count != wanted)
        lines_widen_string(call);
    if (call->count && call->count + 1 == wanted)
        part_last_argument(call);
    return call->count == wanted || error_set(error, "%.*s takes %zu arguments, not %zu",
                                              SLICE_SHOWN(call->name), wanted, call->count);
}

static void begin(struct encoder *encoder, const struct function *function)
{
    encoder->entry.count = encoder->exit.count = encoder->status = 0;
    bytes_add(&encoder->entry, NULL, function->entry_size);
    bytes_add(&encoder->exit, NULL, function->exit_size);
}

bool encoder_call(struct encoder *encoder, const struct dialect *dialect,
                  const struct function *function, struct call_line *call, struct error *error)
{
    struct encoding encoding = {encoder, dialect, function, false};
    bool is_guessed = dialect_has_guessed(dialect, function);
    begin(encoder, function);
    if (!is_guessed && !fit_arguments(call, function->params.count, error))
        return false;
    if (!read_outcome(&encoding, call))
        return error_set(error, "the result or status of %s cannot be read", function->name);
    ARRAY_EACH(param, function->params) {
        struct slice text =
            param->index < call->count ? call->arguments[param->index] : call->result;
        if (!is_guessed && !read_argument(&encoding, param, text))
            return error_set(error, "the argument %s of %s is no %s", param->name, function->name,
                             param->spelling);
        if (is_guessed && (param->index < call->count || strcmp(param->name, "returned") == 0))
            read_guessed(&encoding, param, text);
    }
    return true;
}

void encoder_fields(struct encoder *encoder, const struct function *function,
                    const struct field *fields)
{
    begin(encoder, function);
    ARRAY_EACH(param, function->params) {
        const struct field *field = &fields[param->index];
        store(&encoder->entry, param->offset, param->type,
              field->string ? SOME_ADDRESS : field->number);
        if (field->string)
            bytes_attach(&encoder->entry, param->index, field->string, strlen(field->string),
                         false);
    }
}

void encoder_free(struct encoder *encoder)
{
    ARRAY_FREE(encoder->entry);
    ARRAY_FREE(encoder->exit);
    ARRAY_FREE(encoder->target);
    handles_free(&encoder->handles);
}
