/* Emits the calls of the hook's own functions that hooks.api places in a wrapper. */
#include "generator.h"

/* Writes one argument. False if the function lacks what it names. */
static bool write_argument(FILE *out, const struct function *function, const char *word)
{
    uint64_t number;
    bool is_address = word[0] == '&', is_index = word[0] == '@';
    const char *name = word + (is_address || is_index);
    const struct member *param = members_find(&function->params, name);
    if (param && is_index)
        fprintf(out, "%u", param->index);
    else if (param)
        fprintf(out, is_address ? "&p%u" : "(uint64_t)p%u", param->index);
    else if (strcmp(name, "result") == 0 || strcmp(name, "status") == 0 ||
             strcmp(word, "local") == 0 || schema_parse_number(name, &number))
        fputs(word, out);
    else if (strcmp(word, "function") == 0)
        fprintf(out, "\"%s\"", function->name);
    else if (strcmp(word, "NULL") == 0)
        fputs("NULL", out);
    else
        return false;
    return true;
}

/* `word` is "a|b|…". */
static bool write_choice(FILE *out, const struct function *function, const char *word)
{
    char *choices = memory_string(word), *rest = choices;
    bool written = false;
    while (rest && !written)
        written = write_argument(out, function, strsep(&rest, "|"));
    free(choices);
    return written;
}

/* The line's arguments as C, which the caller frees; NULL if the line does not apply. */
static char *arguments_of(const struct function *function, const struct statement *line)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        memory_exhausted();
    bool applies = true;
    for (size_t i = 2; applies && i < line->words.count; i++) {
        fputs(i > 2 ? ", " : "", out);
        applies = write_choice(out, function, statement_word(line, i));
    }
    fclose(out);
    if (!applies)
        free(text);
    return applies ? text : NULL;
}

static void use_line(struct statement *line)
{
    ARRAY_EACH(word, line->words)
        word->used = true;
}

void emit_helpers(const struct emitter *emitter, const char *point)
{
    ARRAY_EACH(block, emitter->api->hooks.statements) {
        if (!statement_is(block, "hook") || !statement_matches(block, emitter->function->name))
            continue;
        ARRAY_EACH(line, block->body) {
            char *arguments =
                statement_is(line, point) ? arguments_of(emitter->function, line) : NULL;
            if (!arguments)
                continue;
            use_line(line);
            if (strcmp(point, "attach") == 0)
                EMIT(emitter, "        record = %s(record, %s);\n", statement_word(line, 1),
                     arguments);
            else
                EMIT(emitter, "    %s(%s);\n", statement_word(line, 1), arguments);
            free(arguments);
        }
    }
}

const struct statement *helpers_find_line(const struct emitter *emitter, const char *keyword)
{
    ARRAY_EACH(block, emitter->api->hooks.statements) {
        ARRAY_EACH(line, block->body) {
            if (statement_is(line, keyword) && statement_matches(block, emitter->function->name)) {
                use_line(line);
                return line;
            }
        }
    }
    return NULL;
}

void emit_poll(const struct emitter *emitter)
{
    const struct statement *line = helpers_find_line(emitter, "polls");
    if (!line)
        return;
    const struct member *params[3];
    for (size_t i = 0; i < COUNT_OF(params); i++) {
        params[i] = members_find(&emitter->function->params, statement_word(line, i + 1));
        if (!params[i]) {
            EMIT(emitter, "#error `polls` needs an event, an answer, a question and its value\n");
            return;
        }
    }
    /* The last of the API's slots. */
    ARRAY_EACH(constant, params[2]->type->constants)
        if (strcmp(constant->name, statement_word(line, 4)) == 0)
            EMIT(emitter, "    struct poll poll = {a%u == %lu ? a%u : 0, a%u, %u, %u};\n",
                 params[2]->index, constant->number, params[0]->index, params[1]->index,
                 FOLD_SLOTS_PER_API * (emitter->api->place + 1) - 1, entry_kind(emitter));
}
