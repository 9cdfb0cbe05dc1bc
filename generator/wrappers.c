/* Emits hooks that stand in for the runtime's functions and call them (recorder/hooks.h). */
#include "generator.h"

static const char *hooks_option(const struct emitter *emitter, const char *key)
{
    return statement_option(script_find(&emitter->api->hooks, "hooks"), key);
}

static bool is_exclusive(const struct emitter *emitter)
{
    return statement_has_word(script_find(&emitter->api->hooks, "hooks"), "exclusive");
}

/* A struct that is passed by value is sN, and has no float, so its bytes alone say how it travels.
 */
static void emit_params(const struct emitter *emitter, const char *first)
{
    EMIT(emitter, "(%s", first);
    ARRAY_EACH(param, emitter->function->params) {
        EMIT(emitter, "%s", param->index || *first ? ", " : "");
        if (type_is_scalar(param->type))
            EMIT(emitter, "%s a%u", c_type(param->type), param->index);
        else
            EMIT(emitter, "struct bytes_%u s%u", param->type->size, param->index);
    }
    EMIT(emitter, "%s)", emitter->function->params.count || *first ? "" : "void");
}

static void emit_arguments(const struct emitter *emitter, const char *first, char prefix)
{
    EMIT(emitter, "(%s", first);
    ARRAY_EACH(param, emitter->function->params)
        EMIT(emitter, "%s%c%u", param->index || *first ? ", " : "",
             type_is_scalar(param->type) ? prefix : 's', param->index);
    EMIT(emitter, ");\n");
}

static void emit_real_call(const struct emitter *emitter, const char *before, char prefix)
{
    EMIT(emitter, "    %s((%s (*)", emitter->function->result.type->size ? before : "",
         c_type(emitter->function->result.type));
    emit_params(emitter, "");
    EMIT(emitter, ")*real)");
    emit_arguments(emitter, "", prefix);
}

/* Where the program does not ask for the status, or for how much was filled, the hook asks. */
static void emit_passed_arguments(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    EMIT(emitter, "    __attribute__((unused)) uint64_t local[HOOK_LOCAL_WORDS] = {0};\n");
    ARRAY_EACH(param, function->params) {
        if (type_is_scalar(param->type))
            EMIT(emitter, "    %s p%u = a%u;\n", c_type(param->type), param->index, param->index);
        else
            EMIT(emitter, "    const void *a%u = &s%u;\n", param->index, param->index);
    }
    ARRAY_EACH(param, function->params) {
        unsigned i = param->index;
        if (param == function->status)
            EMIT(emitter,
                 "    uint32_t own%u = 0;\n    if (!p%u)\n        p%u = (uint64_t)&own%u;\n", i, i,
                 i, i);
        else if (param->filled && !param->filled->is_input)
            EMIT(emitter,
                 "    uint64_t own%u = UINT64_MAX;\n    if (a%u && !p%u)\n"
                 "        p%u = (uint64_t)&own%u;\n",
                 i, i, param->filled->index, param->filled->index, i);
    }
}

static void emit_fold_condition(const struct emitter *emitter, const struct statement *folds)
{
    const char *name = statement_option(folds, "unless");
    const struct member *unless = name ? members_find(&emitter->function->params, name) : NULL;
    if (unless)
        EMIT(emitter, "!a%u && ", unless->index);
}

/* A call that will likely only be counted is made first, and recorded if it turns out otherwise.
 * This stands apart from the code that records, to be as small as the getters that it serves. */
static void emit_fold_attempt(const struct emitter *emitter, const struct statement *folds,
                              unsigned slot)
{
    const struct function *function = emitter->function;
    const char *result = c_type(function->result.type);
    bool guards = is_exclusive(emitter), polls = statement_is(folds, "polls");
    EMIT(emitter, "INLINE %s fold_%u", result, function->index);
    emit_params(emitter, "void *const *real");
    EMIT(emitter, "\n{\n");
    emit_poll(emitter);
    EMIT(emitter, "    if (UNLIKELY(%s!(", guards ? "record_is_inside || " : "");
    emit_fold_condition(emitter, folds);
    if (polls)
        EMIT(emitter, "poll.event && fold_poll_is_ready(poll)");
    else
        EMIT(emitter, "fold_is_ready(%u, %u)", slot, entry_kind(emitter));
    EMIT(emitter, " && window_is_still_open())))\n        return call_%u", function->index);
    emit_arguments(emitter, "real, false, 0", 'a');
    EMIT(emitter, "    %s result;\n%s", result, guards ? "    record_is_inside = true;\n" : "");
    emit_real_call(emitter, "result = ", 'a');
    EMIT(emitter, "%s", guards ? "    record_is_inside = false;\n" : "");
    if (polls)
        EMIT(emitter, "    return fold_poll_count(poll, result)");
    else
        EMIT(emitter, "    return fold_count(%u, result)", slot);
    EMIT(emitter, " ? result : call_%u", function->index);
    emit_arguments(emitter, "real, true, result", 'a');
    EMIT(emitter, "}\n");
}

static void emit_fold_start(const struct emitter *emitter, const struct statement *folds,
                            unsigned slot)
{
    const char *status = statement_word(folds, 1);
    emit_poll(emitter);
    EMIT(emitter, "    if (record.start && ");
    emit_fold_condition(emitter, folds);
    if (statement_is(folds, "polls"))
        EMIT(emitter, "poll.event)\n        fold_poll_start(poll, status);\n");
    else
        EMIT(emitter, "status == %s)\n        fold_start(%u, %u, status);\n",
             *status ? status : "(uint32_t)result", slot, entry_kind(emitter));
}

static void emit_status(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    if (function->status == &function->result)
        EMIT(emitter, "    uint32_t status = result;\n");
    else if (function->status)
        EMIT(emitter, "    uint32_t status = *(uint32_t *)p%u;\n", function->status->index);
}

static void emit_facts(const struct emitter *emitter, const struct effect *effect)
{
    const struct statement *facts = script_find(&emitter->api->hooks, "facts");
    const struct member *made = operand_member(effect->subject);
    const char *api = emitter->api->name, *noun = effect_noun(effect);
    if (!facts || !statement_has_word(facts, noun))
        return;
    if (made == &emitter->function->result) {
        EMIT(emitter, "    if (result)\n        %s_made_%s(result);\n", api, noun);
        return;
    }
    EMIT(emitter, "    for (uint64_t i = 0; !status && a%u && i < ", made->index);
    if (made->count && made->filled)
        EMIT(emitter, "capture_filled(a%u, p%u, %u)", made->count->index, made->filled->index,
             made->filled->type->target->size);
    else
        EMIT(emitter, "1");
    EMIT(emitter, "; i++)\n        %s_made_%s(((uint64_t *)a%u)[i]);\n", api, noun, made->index);
}

static void emit_recorded_call(const struct emitter *emitter, const struct statement *folds)
{
    EMIT(emitter, "    struct record record = {0};\n    bool is_skipped = window_skips();\n");
    emit_helpers(emitter, "before");
    EMIT(emitter, "    if (!is_skipped) {\n");
    emit_helpers(emitter, "recording");
    emit_entry(emitter);
    EMIT(emitter, "    }\n%s", folds ? "    if (!was_called)\n    " : "");
    emit_real_call(emitter, "result = ", 'p');
    emit_status(emitter);
    emit_helpers(emitter, "returned");
    EMIT(emitter, "    if (record.start) {\n");
    emit_exit(emitter);
    EMIT(emitter, "    } else {\n        window_leave();\n    }\n");
    emit_earlier_updates(emitter);
    ARRAY_EACH(effect, emitter->function->meaning->effects)
        if (effect->verb == VERB_CREATES)
            emit_facts(emitter, effect);
    emit_helpers(emitter, "after");
}

static void emit_body(const struct emitter *emitter, bool is_shared, const struct statement *folds,
                      unsigned fold_slot)
{
    const struct function *function = emitter->function;
    const char *result = c_type(function->result.type);
    bool has_result = function->result.type->size;
    EMIT(emitter, "\n%s %s call_%u",
         is_shared || folds ? "__attribute__((noinline)) static" : "INLINE", result,
         function->index);
    emit_params(emitter, folds ? "void *const *real, bool was_called, uint32_t result"
                               : "void *const *real");
    EMIT(emitter, "\n{\n");
    if (is_exclusive(emitter)) {
        EMIT(emitter, "    if (UNLIKELY(record_is_inside)) {\n    ");
        emit_real_call(emitter, "return ", 'a');
        EMIT(emitter, "%s    }\n    record_is_inside = true;\n", has_result ? "" : "return;\n");
    }
    if (has_result && !folds)
        EMIT(emitter, "    %s result = 0;\n", result);
    emit_passed_arguments(emitter);
    emit_recorded_call(emitter, folds);
    if (folds)
        emit_fold_start(emitter, folds, fold_slot);
    EMIT(emitter, "%s%s}\n", is_exclusive(emitter) ? "    record_is_inside = false;\n" : "",
         has_result ? "    return result;\n" : "");
}

static unsigned instance_count(const struct emitter *emitter)
{
    const char *instances = hooks_option(emitter, "instances");
    return statement_option(emitter->function->declaration, "id") || !instances
               ? 1
               : strtoul(instances, NULL, 10);
}

static void emit_wrapper(const struct emitter *emitter, unsigned *fold_slot)
{
    const struct function *function = emitter->function;
    unsigned index = function->index, instances = instance_count(emitter);
    const struct statement *folds = helpers_find_line(emitter, "folds");
    bool is_hot =
        folds || helpers_find_line(emitter, "frequent") || function_does(function, VERB_LAUNCHES);
    if (!folds)
        folds = helpers_find_line(emitter, "polls");
    emit_body(emitter, instances > 1, folds, *fold_slot += folds != NULL);
    if (folds)
        emit_fold_attempt(emitter, folds, *fold_slot);
    EMIT(emitter, "static void *real_%u[%u];\n", index, instances);
    for (unsigned i = 0; i < instances; i++) {
        char real[32];
        snprintf(real, sizeof real, "&real_%u[%u]", index, i);
        EMIT(emitter, "%sstatic %s %s_%u_%u", is_hot ? "HOT " : "", c_type(function->result.type),
             function->name, index, i);
        emit_params(emitter, "");
        EMIT(emitter, "\n{\n    %s%s_%u", function->result.type->size ? "return " : "",
             folds ? "fold" : "call", index);
        emit_arguments(emitter, real, 'a');
        EMIT(emitter, "}\n");
    }
    EMIT(emitter, "static void *const hooks_%u[] = {", index);
    for (unsigned i = 0; i < instances; i++)
        EMIT(emitter, "%s_%u_%u, ", function->name, index, i);
    EMIT(emitter, "};\n");
}

static void emit_row(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    const char *id = statement_option(function->declaration, "id");
    const char *slot = id ? id : statement_option(function->declaration, "slot");
    EMIT(emitter,
         "    {.name = \"%s\", .slot = %s, .instances = %u, .real = real_%u, .hooks = hooks_%u",
         function->name, slot ? slot : "-1", instance_count(emitter), function->index,
         function->index);
    const char *const options[] = {"table", "extension", "since", "before"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (statement_option(function->declaration, options[i]))
            EMIT(emitter, ", .%s = \"%s\"", options[i],
                 statement_option(function->declaration, options[i]));
    EMIT(emitter, "},\n");
}

static void declare(const struct api *api, FILE *header)
{
    fprintf(header, "/* The last has no name. */\nextern const struct wrapper %s_wrappers[];\n",
            api->name);
    fprintf(header, "/* The hook's own code defines these. */\n");
    const struct statement *facts = script_find(&api->hooks, "facts");
    for (size_t i = 1; facts && i < facts->words.count; i++)
        fprintf(header, "void %s_made_%s(uint64_t handle);\n", api->name, statement_word(facts, i));
}

static void emit_byte_structs(const struct emitter *emitter)
{
    ARRAY_EACH(function, emitter->version->schema->functions)
        ARRAY_EACH(param, (*function)->params)
            if (!type_is_scalar(param->type))
                EMIT(emitter,
                     "#ifndef BYTES_%1$u\n#define BYTES_%1$u\n"
                     "struct bytes_%1$u { uint8_t bytes[%1$u]; };\n#endif\n",
                     param->type->size);
}

void emit_wrappers(const struct api *api, FILE *source, FILE *header)
{
    struct emitter emitter = {.out = source, .api = api, .version = &api->versions.items[0]};
    unsigned fold_slot = FOLD_SLOTS_PER_API * api->place;
    declare(api, header);
    emit_byte_structs(&emitter);
    ARRAY_EACH(function, emitter.version->schema->functions)
        if (!(emitter.function = *function)->is_note)
            emit_wrapper(&emitter, &fold_slot);
    fprintf(source, "\nconst struct wrapper %s_wrappers[] = {\n", api->name);
    ARRAY_EACH(function, emitter.version->schema->functions)
        if (!(emitter.function = *function)->is_note)
            emit_row(&emitter);
    fprintf(source, "    {0},\n};\n");
}
