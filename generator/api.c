/* Loads every version of a description, and checks what no single version can. */
#include "generator.h"

#include "format/layout.h"

static bool add_file(struct script *script, const char *folder, const char *name,
                     struct error *error)
{
    char *path = memory_format("%s/%s", folder, name);
    bool added = script_add_file(script, path, error);
    free(path);
    return added;
}

static bool add_version(struct api *api, const char *name, struct error *error)
{
    struct version version = {schema_new(&api->layout, name, error), NULL, api->versions.count};
    if (!version.schema)
        return false;
    version.meanings = meanings_load(version.schema, &api->meaning, error);
    ARRAY_PUSH(api->versions, version);
    if (!api->name)
        api->name = memory_string(version.schema->api);
    for (char *dash; (dash = strchr(api->name, '-'));)
        *dash = '_';
    if (2 * version.schema->declared_functions > RECORD_KINDS_PER_SCHEMA)
        return error_set(error, "%s has more functions than a schema has kinds", api->name);
    return version.meanings != NULL;
}

static bool check_words(const struct statement *statement, size_t first, struct error *error)
{
    for (size_t i = first; i < statement->words.count; i++)
        if (!statement->words.items[i].used)
            return statement_error(statement, error, "`%s` applies to nothing",
                                   statement_word(statement, i));
    return true;
}

static bool check_script(const struct script *script, struct error *error)
{
    ARRAY_EACH(statement, script->statements) {
        bool names_others = statement_is(statement, "amend") ||
                            statement_is(statement, "meaning") ||
                            statement_is(statement, "object") || statement_is(statement, "hook") ||
                            statement_is(statement, "excuse");
        if (names_others && !check_words(statement, 1, error))
            return false;
        ARRAY_EACH(line, statement->body)
            if (!check_words(line, 0, error))
                return false;
    }
    return true;
}

bool api_load(struct api *api, const char *folder, struct error *error)
{
    if (!add_file(&api->layout, folder, "interface.api", error) ||
        !add_file(&api->layout, folder, "shapes.api", error) ||
        !add_file(&api->meaning, folder, "meaning.api", error) ||
        !add_file(&api->hooks, folder, "hooks.api", error))
        return false;
    const struct statement *style = script_find(&api->hooks, "hooks");
    if (!style || !statement_option(style, "place"))
        return error_set(error, "%s/hooks.api lacks `hooks STYLE place=N`", folder);
    api->place = strtoul(statement_option(style, "place"), NULL, 10);
    api->first_kind = RECORD_FIRST_TIMED + RECORD_KINDS_PER_SCHEMA * api->place;
    const struct statement *versions = script_find(&api->layout, "versions");
    if (!versions && !add_version(api, "", error))
        return false;
    for (size_t i = 1; versions && i < versions->words.count; i++)
        if (!add_version(api, statement_word(versions, i), error))
            return false;
    return check_script(&api->layout, error) && check_script(&api->meaning, error);
}

bool api_check_hooks(const struct api *api, struct error *error)
{
    return check_script(&api->hooks, error);
}

bool api_has_note(const struct emitter *emitter, const char *name)
{
    ARRAY_EACH(function, emitter->version->schema->functions)
        if ((*function)->is_note && strcmp((*function)->name, name) == 0)
            return true;
    return false;
}

void api_free(struct api *api)
{
    free(api->name);
    script_free(&api->hooks);
    ARRAY_EACH(version, api->versions) {
        meanings_free(version->meanings);
        schema_free(version->schema);
    }
    ARRAY_FREE(api->versions);
    script_free(&api->layout);
    script_free(&api->meaning);
}
