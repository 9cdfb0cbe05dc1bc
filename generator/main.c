/* generator FOLDER STEM
 *
 * Writes STEM.c and STEM.h from the description in FOLDER. */
#include "generator.h"

#include "base/hash.h"
#include "format/layout.h"

static void write_statement(FILE *out, const struct statement *statement, const char *indent)
{
    fputs(indent, out);
    ARRAY_EACH(word, statement->words)
        fprintf(out, "%s%s", word == statement->words.items ? "" : " ", word->text);
    fprintf(out, "%s%s\n", statement->only ? " only=" : "", statement->only ? statement->only : "");
    ARRAY_EACH(line, statement->body)
        write_statement(out, line, " ");
}

/* The layouts as a recording stores them: the same lines, without comments. */
static void emit_schema(const struct api *api, FILE *source, FILE *header)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        memory_exhausted();
    ARRAY_EACH(statement, api->layout.statements)
        write_statement(out, statement, "");
    fclose(out);
    fprintf(header, "extern const struct api_schema %s_schema;\n", api->name);
    fprintf(source, "const struct api_schema %s_schema = {\n    \"%s.%016lx" SCHEMA_SUFFIX "\",\n",
            api->name, api->name, hash_bytes(0, text, size));
    char *rest;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        fprintf(source, "    \"%s\\n\"\n", line);
    fprintf(source, "    , %zu, %u, %u,\n};\n", size, api->first_kind,
            api->versions.items[0].schema->declared_functions);
    free(text);
}

static void emit_constants(const struct api *api, FILE *header)
{
    ARRAY_EACH(type, api->versions.items[0].schema->types)
        ARRAY_EACH(constant, (*type)->constants)
            fprintf(header, "#define %s %#lxU\n", constant->name, constant->number);
}

static bool emit(const struct api *api, FILE *source, FILE *header, struct error *error)
{
    const char *style = statement_word(script_find(&api->hooks, "hooks"), 1);
    fprintf(header, "/* Made by the generator. */\n#pragma once\n#include \"recorder/hooks.h\"\n");
    fprintf(source, "/* Made by the generator. */\n#include \"%s_hooks.h\"\n", api->name);
    ARRAY_EACH(statement, api->hooks.statements)
        if (statement_is(statement, "include"))
            fprintf(source, "#include \"%s\"\n", statement_word(statement, 1));
    emit_schema(api, source, header);
    if (api->versions.count == 1)
        emit_constants(api, header);
    ARRAY_EACH(version, api->versions)
        emit_shapes(&(struct emitter){.out = source, .api = api, .version = version});
    emit_notes(api, source, header);
    if (strcmp(style, "wrappers") == 0)
        emit_wrappers(api, source, header);
    else if (strcmp(style, "callbacks") == 0)
        emit_callbacks(api, source, header);
    else if (strcmp(style, "notes") != 0)
        return error_set(error, "`%s` is no kind of hook", style);
    return api_check_hooks(api, error);
}

static bool write_files(const struct api *api, const char *stem, struct error *error)
{
    char *source_path = memory_format("%s.c", stem), *header_path = memory_format("%s.h", stem);
    FILE *source = fopen(source_path, "w"), *header = fopen(header_path, "w");
    bool written = source && header ? emit(api, source, header, error)
                                    : error_from_errno(error, "cannot write %s", source_path);
    if (source && fclose(source) != 0)
        written = error_from_errno(error, "cannot write %s", source_path);
    if (header && fclose(header) != 0)
        written = error_from_errno(error, "cannot write %s", header_path);
    free(source_path);
    free(header_path);
    return written;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: generator FOLDER STEM\n", stderr);
        return EXIT_FAILURE;
    }
    struct api api = {0};
    struct error error;
    bool done = api_load(&api, argv[1], &error) && write_files(&api, argv[2], &error);
    if (!done)
        fprintf(stderr, "generator: %s\n", error.message);
    api_free(&api);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
