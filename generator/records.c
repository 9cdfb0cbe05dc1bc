/* Emits the statements that write a function's entry and exit, for any kind of hook. */
#include "generator.h"

#include "format/layout.h"

const char *c_type(const struct type *type)
{
    static const char *const integers[2][9] = {
        {[1] = "uint8_t", [2] = "uint16_t", [4] = "uint32_t", [8] = "uint64_t"},
        {[1] = "int8_t", [2] = "int16_t", [4] = "int32_t", [8] = "int64_t"},
    };
    if (type->kind == TYPE_VOID)
        return "void";
    if (type->kind == TYPE_FLOAT)
        return type->size == sizeof(float) ? "float" : "double";
    /* A struct passed by value is handled through its address. */
    return type_is_scalar(type) ? integers[type->is_signed][type->size] : "const void *";
}

static enum stack_level stack_level_of(const struct effect *effect)
{
    const struct object_type *object = operand_object_type(effect->subject);
    switch (effect->verb) {
    case VERB_CREATES:
    case VERB_RELEASES:
    case VERB_DESTROYS:
        if (object && object->uncounted)
            return STACKS_ALL;
        return object && object->role == ROLE_EVENT ? STACKS_COMMANDS : STACKS_OBJECTS;
    case VERB_ALLOCATES:
    case VERB_ABANDONS:
    case VERB_CLEARS:
    case VERB_FREES:
        return STACKS_OBJECTS;
    case VERB_RETAINS:
        return object && object->uncounted ? STACKS_ALL : STACKS_COMMANDS;
    case VERB_REVISES:
        return object && object->fragile ? STACKS_COMMANDS : STACKS_ALL;
    case VERB_ENQUEUES:
    case VERB_APPENDS:
    case VERB_WAITS:
    case VERB_RESETS:
    case VERB_BUILDS:
    case VERB_COMPLETES:
    case VERB_DEPRECATED:
    case VERB_SETS_ARGUMENT:
    case VERB_REPORTS:
        return STACKS_COMMANDS;
    default:
        return STACKS_ALL;
    }
}

/* The lowest choice of --stacks at which this function's entry takes one. */
static enum stack_level stack_level(const struct function *function)
{
    enum stack_level level = STACKS_ALL;
    ARRAY_EACH(effect, function->meaning->effects)
        if (stack_level_of(effect) < level)
            level = stack_level_of(effect);
    return level;
}

uint32_t entry_kind(const struct emitter *emitter)
{
    return emitter->api->first_kind + 2 * emitter->function->index;
}

const char *if_succeeded(const struct function *function)
{
    return function->status ? "if (!status) " : "";
}

char *emit_to_text(struct emitter emitter, void (*emit)(const struct emitter *))
{
    char *text;
    size_t size;
    if (!(emitter.out = open_memstream(&text, &size)))
        memory_exhausted();
    emit(&emitter);
    fclose(emitter.out);
    return text;
}

static void emit_count(const struct emitter *emitter, const struct member *param, bool at_exit)
{
    bool is_filled = at_exit && param->filled;
    EMIT(emitter, "%s", is_filled ? "capture_filled(" : "");
    if (param->count)
        EMIT(emitter, "a%u", param->count->index);
    else if (param->fixed_count)
        EMIT(emitter, "%lu", param->fixed_count);
    else
        EMIT(emitter, "%d", param->type->target->kind != TYPE_CHAR);
    if (is_filled)
        EMIT(emitter, ", p%u, %u)", param->filled->index, param->filled->type->target->size);
}

static void emit_capture(const struct emitter *emitter, const struct member *param, bool at_exit)
{
    const struct type *target = param->type->target;
    if (target->kind == TYPE_PROPERTIES && !param->count) {
        EMIT(emitter, "        record = capture_properties(record, %u, a%u, %u);\n", param->index,
             param->index, target->size);
        return;
    }
    const char *routine = param->lengths              ? "capture_each"
                          : target->kind == TYPE_CHAR ? "capture_string"
                          : type_has_links(target)    ? "capture_shaped"
                                                      : "capture";
    EMIT(emitter, "        record = %s(record, %u, a%u, ", routine, param->index, param->index);
    emit_count(emitter, param, at_exit);
    if (param->lengths) {
        EMIT(emitter, ", a%u, %d", param->lengths->index, target->target->kind == TYPE_CHAR);
    } else if (type_has_links(target)) {
        EMIT(emitter, ", ");
        emit_shape_address(emitter, target);
    } else if (target->kind != TYPE_CHAR) {
        EMIT(emitter, ", %u", type_element_size(param->type));
    }
    EMIT(emitter, ");\n");
}

void emit_entry(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    emit_earlier_uses(emitter);
    emit_freed_checks(emitter);
    if (!function->is_note || stack_level(function) != STACKS_ALL)
        EMIT(emitter, "    record_stack(%d);\n", stack_level(function));
    EMIT(emitter, "    record = record_begin_entry(%u);\n    if (record.start) {\n",
         function->entry_size);
    ARRAY_EACH(param, function->params)
        EMIT(emitter, "        record_store(record, %u, %sa%u, %u);\n", param->offset,
             type_is_scalar(param->type) ? "&" : "", param->index, param->type->size);
    ARRAY_EACH(param, function->params)
        if (param->is_input && member_has_target(param) && !param->is_attached)
            emit_capture(emitter, param, false);
    emit_helpers(emitter, "attach");
    EMIT(emitter, "        record_commit%s(record, %u);\n    }\n",
         function->is_note ? "" : "_entry", entry_kind(emitter));
}

static void emit_failure_stack(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    if (!function->status || stack_level(function) == STACKS_OBJECTS)
        return;
    EMIT(emitter, "    if (UNLIKELY(status) && settings.stack_level < %d", stack_level(function));
    ARRAY_EACH(effect, function->meaning->effects)
        if (effect->verb == VERB_TOLERATES)
            EMIT(emitter, " && status != %uU", (uint32_t)effect->subject->terms.items[0].number);
    EMIT(emitter, ")\n        record_stack(%d);\n", STACKS_OBJECTS);
}

static size_t emit_outputs(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    size_t count = 0;
    ARRAY_EACH(param, function->params) {
        if (!param->is_output || !member_has_target(param) || param == function->status)
            continue;
        if (function->status && !param->always)
            EMIT(emitter, "        if (!status)\n    ");
        emit_capture(emitter, param, true);
        count++;
    }
    return count;
}

void emit_exit(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    bool has_result = function->result.type->size && function->status != &function->result;
    emit_failure_stack(emitter);
    EMIT(emitter, "    record = record_begin_exit(%u);\n    if (record.start) {\n",
         function->exit_size);
    if (function->status)
        EMIT(emitter, "        record_store(record, 0, &status, 4);\n");
    if (has_result)
        EMIT(emitter, "        record_store(record, %u, &result, %u);\n", function->result.offset,
             function->result.type->size);
    /* An exit with nothing after its time is a success. */
    if (!emit_outputs(emitter) && function->status && !has_result)
        EMIT(emitter, "        record.end -= status ? 0 : 4;\n");
    EMIT(emitter, "        record_commit_exit(record, %u);\n    }\n", entry_kind(emitter));
    emit_freed_updates(emitter);
}
