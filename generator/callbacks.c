/* Emits hooks that the runtime calls before and after each function, with a pointer to each
 * argument (recorder/hooks.h). */
#include "generator.h"

static void emit_arguments(const struct emitter *emitter)
{
    EMIT(emitter, "    (void)arguments;\n");
    ARRAY_EACH(param, emitter->function->params) {
        const char *type = c_type(param->type);
        unsigned i = param->index;
        if (type_is_scalar(param->type))
            EMIT(emitter, "    __attribute__((unused)) %s a%u = *(%s *)arguments[%u], p%u = a%u;\n",
                 type, i, type, i, i, i);
        else
            EMIT(emitter, "    __attribute__((unused)) const void *a%u = arguments[%u];\n", i, i);
    }
}

/* The text of the two callbacks, each from its parameter list on, with a NUL between them. */
static char *write_bodies(struct emitter emitter, size_t *size)
{
    char *text;
    if (!(emitter.out = open_memstream(&text, size)))
        memory_exhausted();
    EMIT(&emitter, "(void *const *arguments)\n{\n");
    emit_arguments(&emitter);
    emit_entry(&emitter);
    EMIT(&emitter, "    return record.start != NULL;\n}\n%c", '\0');
    EMIT(&emitter, "(void *const *arguments, uint32_t status)\n{\n    struct record record;\n");
    emit_arguments(&emitter);
    emit_exit(&emitter);
    EMIT(&emitter, "}\n");
    fclose(emitter.out);
    return text;
}

/* Returns the name of the function's callbacks. Versions share those whose code is the same. */
static const char *emit_once(const struct emitter *emitter, struct map *names)
{
    size_t size;
    char *bodies = write_bodies(*emitter, &size);
    void **name = map_slot(names, bodies, size);
    if (!*name) {
        *name = memory_format("%s_%zu", emitter->function->name, emitter->version->index);
        EMIT(emitter, "\nstatic bool enter_%s%sstatic void leave_%s%s", (char *)*name, bodies,
             (char *)*name, bodies + strlen(bodies) + 1);
    }
    free(bodies);
    return *name;
}

static void emit_version(struct emitter *emitter, struct map *names)
{
    const struct schema *schema = emitter->version->schema;
    ARRAY_EACH(function, schema->functions)
        if (!(emitter->function = *function)->is_note)
            emit_once(emitter, names);
    EMIT(emitter, "\nstatic const struct callback callbacks_%zu[] = {\n", emitter->version->index);
    ARRAY_EACH(function, schema->functions) {
        if ((emitter->function = *function)->is_note)
            continue;
        const char *name = emit_once(emitter, names);
        EMIT(emitter, "    [%s] = {\"%s\", %u, enter_%s, leave_%s},\n",
             statement_option((*function)->declaration, "id"), (*function)->name,
             entry_kind(emitter), name, name);
    }
    EMIT(emitter, "};\n");
}

void emit_callbacks(const struct api *api, FILE *source, FILE *header)
{
    struct map names = {0};
    ARRAY_EACH(version, api->versions)
        emit_version(&(struct emitter){.out = source, .api = api, .version = version}, &names);
    map_clear(&names, free);
    fprintf(header,
            "/* The last has no name. */\nextern const struct callback_version %s_versions[];\n",
            api->name);
    fprintf(source, "\nconst struct callback_version %s_versions[] = {\n", api->name);
    ARRAY_EACH(version, api->versions)
        fprintf(source,
                "    {\"%s\", callbacks_%zu, sizeof callbacks_%zu / sizeof(struct callback)},\n",
                version->schema->version, version->index, version->index);
    fprintf(source, "    {0},\n};\n");
}
