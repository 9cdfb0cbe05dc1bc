/* Emits hooks that stand in for the runtime's functions and call them (recorder/hooks.h). */
#include "generator.h"

enum { EXTENSION_INSTANCES = 4 };

static void emit_params(const struct emitter *emitter, const char *first)
{
    EMIT(emitter, "(%s", first);
    ARRAY_EACH(param, emitter->function->params)
        EMIT(emitter, "%s%s a%u", param->index || *first ? ", " : "", c_type(param->type),
             param->index);
    EMIT(emitter, "%s)", emitter->function->params.count || *first ? "" : "void");
}

static void emit_arguments(const struct emitter *emitter, const char *first, char prefix)
{
    EMIT(emitter, "(%s", first);
    ARRAY_EACH(param, emitter->function->params)
        EMIT(emitter, "%s%c%u", param->index || *first ? ", " : "", prefix, param->index);
    EMIT(emitter, ");\n");
}

/* Where the program does not ask for the status, or for how much was filled, the hook asks. */
static void emit_passed_arguments(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    ARRAY_EACH(param, function->params)
        EMIT(emitter, "    %s p%u = a%u;\n", c_type(param->type), param->index, param->index);
    ARRAY_EACH(param, function->params) {
        unsigned i = param->index;
        if (param == function->status)
            EMIT(emitter,
                 "    uint32_t own%u = 0;\n    if (!p%u)\n        p%u = (uint64_t)&own%u;\n", i, i,
                 i, i);
        else if (param->filled)
            EMIT(emitter,
                 "    uint64_t own%u = UINT64_MAX;\n    if (a%u && !p%u)\n"
                 "        p%u = (uint64_t)&own%u;\n",
                 i, i, param->filled->index, param->filled->index, i);
    }
}

static void emit_call(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    const char *result = c_type(function->result.type);
    emit_passed_arguments(emitter);
    EMIT(emitter, "    ");
    if (function->result.type->size)
        EMIT(emitter, "%s result = ", result);
    EMIT(emitter, "((%s (*)", result);
    emit_params(emitter, "");
    EMIT(emitter, ")*real)");
    emit_arguments(emitter, "", 'p');
    if (function->status == &function->result)
        EMIT(emitter, "    uint32_t status = result;\n");
    else if (function->status)
        EMIT(emitter, "    uint32_t status = *(uint32_t *)p%u;\n", function->status->index);
}

static void emit_facts(const struct emitter *emitter, const struct effect *effect)
{
    const struct statement *facts = script_find(&emitter->api->meaning, "facts");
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

/* Before the exit, so that the log lies inside the call that it belongs to. */
static void emit_build_log(const struct emitter *emitter)
{
    const struct effect *builds = function_effect(emitter->function, VERB_BUILDS);
    if (!builds)
        return;
    EMIT(emitter, "    if (status)\n        %s_failed_build(", emitter->api->name);
    if (operand_member(builds->subject) == &emitter->function->result)
        EMIT(emitter, "result, status);\n");
    else
        EMIT(emitter, "a%u, status);\n", operand_member(builds->subject)->index);
}

static void emit_resolution(const struct emitter *emitter, const struct effect *effect)
{
    const struct member *platform = operand_member(effect->operands[KEY_PLATFORM]);
    EMIT(emitter, "    if (result)\n        result = %s_resolved(result, (const char *)a%u, ",
         emitter->api->name, operand_member(effect->operands[KEY_NAME])->index);
    if (platform)
        EMIT(emitter, "a%u);\n", platform->index);
    else
        EMIT(emitter, "0);\n");
}

static void emit_body(const struct emitter *emitter, bool is_shared)
{
    const struct function *function = emitter->function;
    EMIT(emitter, "\n%s %s call_%u", is_shared ? "__attribute__((noinline)) static" : "INLINE",
         c_type(function->result.type), function->index);
    emit_params(emitter, "void *const *real");
    EMIT(emitter, "\n{\n");
    emit_entry(emitter);
    emit_call(emitter);
    EMIT(emitter, "    if (record.start) {\n");
    emit_build_log(emitter);
    emit_exit(emitter);
    EMIT(emitter, "    }\n");
    ARRAY_EACH(effect, function->meaning->effects) {
        if (effect->verb == VERB_CREATES)
            emit_facts(emitter, effect);
        else if (effect->verb == VERB_RESOLVES)
            emit_resolution(emitter, effect);
    }
    EMIT(emitter, "%s}\n", function->result.type->size ? "    return result;\n" : "");
}

static unsigned instance_count(const struct function *function)
{
    return statement_option(function->declaration, "id") ? 1 : EXTENSION_INSTANCES;
}

static void emit_wrapper(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    unsigned index = function->index, instances = instance_count(function);
    emit_body(emitter, instances > 1);
    EMIT(emitter, "static void *real_%u[%u];\n", index, instances);
    for (unsigned i = 0; i < instances; i++) {
        char real[32];
        snprintf(real, sizeof real, "&real_%u[%u]", index, i);
        EMIT(emitter, "static %s %s_%u_%u", c_type(function->result.type), function->name, index,
             i);
        emit_params(emitter, "");
        EMIT(emitter, "\n{\n    %scall_%u", function->result.type->size ? "return " : "", index);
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
    EMIT(emitter,
         "    {.name = \"%s\", .slot = %s, .instances = %u, .real = real_%u, .hooks = hooks_%u",
         function->name, id ? id : "-1", instance_count(function), function->index,
         function->index);
    const char *const options[] = {"extension", "since", "before"};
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
    fprintf(header,
            "uint64_t %s_resolved(uint64_t address, const char *name, uint64_t platform);\n",
            api->name);
    fprintf(header, "void %s_failed_build(uint64_t program, uint32_t status);\n", api->name);
    const struct statement *facts = script_find(&api->meaning, "facts");
    for (size_t i = 1; facts && i < facts->words.count; i++)
        fprintf(header, "void %s_made_%s(uint64_t handle);\n", api->name, statement_word(facts, i));
}

void emit_wrappers(const struct api *api, FILE *source, FILE *header)
{
    struct emitter emitter = {.out = source, .api = api, .version = &api->versions.items[0]};
    declare(api, header);
    ARRAY_EACH(function, emitter.version->schema->functions)
        if (!(emitter.function = *function)->is_note)
            emit_wrapper(&emitter);
    fprintf(source, "\nconst struct wrapper %s_wrappers[] = {\n", api->name);
    ARRAY_EACH(function, emitter.version->schema->functions)
        if (!(emitter.function = *function)->is_note)
            emit_row(&emitter);
    fprintf(source, "    {0},\n};\n");
}
