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

/* Whether the window lets it be written. A time is of a call that was recorded, a function that
 * eludes the hook does so for good, and the hook itself pairs the ends of ranges. */
static const char *condition_of(const struct function *note)
{
    if (note->meaning->verbs &
        (VERB_BIT(TIMES) | VERB_BIT(ELUDES) | VERB_BIT(OPENS) | VERB_BIT(CLOSES)))
        return "true";
    return function_does(note, VERB_BEGINS) ? "window_admits_beginning()"
           : function_does(note, VERB_ENDS) ? "window_admits_end()"
                                            : "window_admits()";
}

static void emit_note(const struct emitter *emitter)
{
    EMIT(emitter, "\n");
    emit_prototype(emitter->out, emitter->api, emitter->function);
    EMIT(emitter, "\n{\n");
    ARRAY_EACH(param, emitter->function->params)
        EMIT(emitter, "    %s a%u = (%s)%s_;\n", c_type(param->type), param->index,
             c_type(param->type), param->name);
    emit_earlier_updates(emitter);
    EMIT(emitter, "    if (!%s)\n        return;\n    struct record record;\n",
         condition_of(emitter->function));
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
