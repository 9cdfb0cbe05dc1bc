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

static void emit_enter(const struct emitter *emitter)
{
    EMIT(emitter, "(void *const *arguments)\n{\n    struct record record;\n");
    emit_arguments(emitter);
    emit_entry(emitter);
    EMIT(emitter, "    return record.start != NULL;\n}\n");
}

static void emit_leave(const struct emitter *emitter)
{
    EMIT(emitter, "(void *const *arguments, uint32_t status)\n{\n    struct record record;\n");
    emit_arguments(emitter);
    emit_exit(emitter);
    EMIT(emitter, "}\n");
}

static void emit_keep(const struct emitter *emitter)
{
    char *updates = emit_to_text(*emitter, emit_earlier_updates);
    if (*updates) {
        EMIT(emitter, "(void *const *arguments, uint32_t status)\n{\n    (void)status;\n");
        emit_arguments(emitter);
        EMIT(emitter, "%s}\n", updates);
    }
    free(updates);
}

static void emit_poller(const struct emitter *emitter)
{
    if (!helpers_find_line(emitter, "polls"))
        return;
    EMIT(emitter, "(void *const *arguments)\n{\n");
    emit_arguments(emitter);
    emit_poll(emitter);
    EMIT(emitter, "    return poll;\n}\n");
}

/* The functions of a `struct callback`. Each is written from its parameter list on, or not at all.
 */
static const struct part {
    const char *name, *result;
    void (*emit)(const struct emitter *);
} parts[] = {
    {"enter", "bool", emit_enter},
    {"leave", "void", emit_leave},
    {"keep", "void", emit_keep},
    {"poll", "struct poll", emit_poller},
};

/* Returns its name. Versions share those whose code is the same. */
static const char *emit_once(const struct emitter *emitter, const struct part *part,
                             struct map *names)
{
    char *body = emit_to_text(*emitter, part->emit);
    void **name = *body ? map_slot_string(names, body) : NULL;
    if (name && !*name) {
        *name = memory_format("%s_%s_%zu", part->name, emitter->function->name,
                              emitter->version->index);
        EMIT(emitter, "\nstatic %s %s%s", part->result, (char *)*name, body);
    }
    free(body);
    return name ? *name : "NULL";
}

static void emit_version(struct emitter *emitter, struct map *names)
{
    const struct schema *schema = emitter->version->schema;
    ARRAY_EACH(function, schema->functions)
        for (size_t i = 0; i < COUNT_OF(parts) && !(emitter->function = *function)->is_note; i++)
            emit_once(emitter, &parts[i], names);
    EMIT(emitter, "\nstatic const struct callback callbacks_%zu[] = {\n", emitter->version->index);
    ARRAY_EACH(function, schema->functions) {
        if ((emitter->function = *function)->is_note)
            continue;
        EMIT(emitter, "    [%s] = {\"%s\", %u", statement_option((*function)->declaration, "id"),
             (*function)->name, entry_kind(emitter));
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            EMIT(emitter, ", .%s = %s", parts[i].name, emit_once(emitter, &parts[i], names));
        EMIT(emitter, "},\n");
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
