/* Emits a function for each note, which the hook's own code calls to write it. */
#include "generator.h"

/* Pointers are taken as pointers, since the caller is ordinary C. */
static void emit_prototype(FILE *out, const struct api *api, const struct function *note)
{
    fprintf(out, "void %s_note_%s(", api->name, note->name);
    ARRAY_EACH(param, note->params)
        fprintf(out, "%s%s %s_", param->index ? ", " : "",
                param->type->kind == TYPE_POINTER ? "const void *" : c_type(param->type),
                param->name);
    fprintf(out, "%s)", note->params.count ? "" : "void");
}

static void emit_note(const struct emitter *emitter)
{
    EMIT(emitter, "\n");
    emit_prototype(emitter->out, emitter->api, emitter->function);
    EMIT(emitter, "\n{\n");
    ARRAY_EACH(param, emitter->function->params)
        EMIT(emitter, "    %s a%u = (%s)%s_;\n", c_type(param->type), param->index,
             c_type(param->type), param->name);
    emit_entry(emitter);
    EMIT(emitter, "}\n");
}

void emit_notes(const struct api *api, FILE *source, FILE *header)
{
    struct emitter emitter = {.out = source, .api = api, .version = &api->versions.items[0]};
    ARRAY_EACH(function, emitter.version->schema->functions) {
        if (!(emitter.function = *function)->is_note)
            continue;
        emit_prototype(header, api, *function);
        fprintf(header, ";\n");
        emit_note(&emitter);
    }
}
