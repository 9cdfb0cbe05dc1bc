#include "format/atp/dialect.h"

#include "format/catalog.h"

enum { GUESS_LIMIT = RECORD_KINDS_PER_SCHEMA / 4 };

/* Each holds all that those before it do. */
enum look { LOOKS_ABSENT, LOOKS_DECIMAL, LOOKS_HEXADECIMAL, LOOKS_LIKE_TEXT };

struct guess {
    struct slice name, names[CALL_ARGUMENT_LIMIT];
    enum look result, params[CALL_ARGUMENT_LIMIT];
    bool returns_status, has_stopped_early, has_failed;
};

static void unload(struct dialect *dialect)
{
    map_clear(&dialect->functions, NULL);
    map_clear(&dialect->constants, NULL);
    schema_free(dialect->schema);
    script_free(&dialect->script);
    dialect->schema = NULL;
}

static bool load(struct dialect *dialect, struct error *error)
{
    if (!script_add(&dialect->script, "the trace's functions", dialect->text, error) ||
        !(dialect->schema = schema_new(&dialect->script, "", error)))
        return false;
    ARRAY_EACH(function, dialect->schema->functions)
        *map_slot_string(&dialect->functions, (*function)->name) = *function;
    ARRAY_EACH(type, dialect->schema->types)
        ARRAY_EACH(constant, (*type)->constants)
            *map_slot_string(&dialect->constants, constant->name) = constant;
    return true;
}

bool dialect_open(struct dialect *dialect, const char *api, unsigned place, struct error *error)
{
    *dialect = (struct dialect){.text = catalog_imported_layout(api),
                                .first_kind = RECORD_FIRST_TIMED + place * RECORD_KINDS_PER_SCHEMA};
    if (!load(dialect, error))
        return false;
    dialect->described_functions = dialect->schema->declared_functions;
    return true;
}

void dialect_free(struct dialect *dialect)
{
    unload(dialect);
    map_clear(&dialect->guesses, free);
    map_clear(&dialect->statuses, free);
    free(dialect->text);
}

const struct function *dialect_function(const struct dialect *dialect, struct slice name)
{
    return map_get(&dialect->functions, name.at, slice_size(name));
}

struct slice dialect_take_name(struct slice *argument)
{
    struct slice rest = *argument, name = slice_take_field(&rest, '=');
    if (name.end == argument->end || !slice_is_name(name))
        return slice_of("");
    *argument = slice_trim(rest);
    return name;
}

static void widen(enum look *look, struct slice text)
{
    uint64_t number;
    enum look own = !slice_size(text)                                    ? LOOKS_ABSENT
                    : !slice_number(text, &number)                       ? LOOKS_LIKE_TEXT
                    : slice_starts(text, "0x") || slice_is(text, "NULL") ? LOOKS_HEXADECIMAL
                                                                         : LOOKS_DECIMAL;
    *look = own > *look ? own : *look;
}

static void learn_result(struct dialect *dialect, struct guess *guess, struct slice result)
{
    if (!slice_is_name(result) ||
        !(slice_starts(result, "CL_") || slice_find(result, "_STATUS_"))) {
        widen(&guess->result, result);
        return;
    }
    guess->returns_status = true;
    if (slice_is(result, HSA_EARLY_STOP) &&
        map_get(&dialect->constants, result.at, slice_size(result)))
        guess->has_stopped_early = true;
    else if (!slice_ends(result, "_SUCCESS"))
        guess->has_failed = true;
    if (map_get(&dialect->constants, result.at, slice_size(result)))
        return;
    void **name = map_slot(&dialect->statuses, result.at, slice_size(result));
    if (!*name)
        *name = memory_copy(result.at, slice_size(result));
}

const char *dialect_learn(struct dialect *dialect, const struct call_line *call)
{
    struct guess **slot =
        (struct guess **)map_slot(&dialect->guesses, call->name.at, slice_size(call->name));
    struct guess *guess = *slot ? *slot : (*slot = NEW(struct guess));
    guess->name = call->name;
    learn_result(dialect, guess, call->result);
    for (size_t i = 0; i < call->count; i++) {
        struct slice value = call->arguments[i], name = dialect_take_name(&value);
        /* OpenCL's description gives shapes by name, which would not fit a guess. */
        if (!guess->params[i] && !slice_starts(call->name, "cl"))
            guess->names[i] = name;
        widen(&guess->params[i], slice_size(value) ? value : slice_of("?"));
    }
    return map_count(&dialect->guesses) > GUESS_LIMIT || map_count(&dialect->statuses) > GUESS_LIMIT
               ? "the trace names more functions or results than its API has"
               : NULL;
}

/* A result that is neither a status nor a number is shown as one more argument. */
static void declare(FILE *out, const struct guess *guess, const char *status)
{
    static const char *const params[] = {"", "i64", "void*", "char*"};
    static const char *const results[] = {"void", "i64", "u64", "void"};
    fprintf(out, "function %.*s %s\n", (int)slice_size(guess->name), guess->name.at,
            guess->returns_status ? status : results[guess->result]);
    for (size_t i = 0; i < CALL_ARGUMENT_LIMIT && guess->params[i]; i++) {
        fprintf(out, "    param %s ", params[guess->params[i]]);
        if (slice_size(guess->names[i]))
            fprintf(out, "%.*s\n", SLICE_SHOWN(guess->names[i]));
        else
            fprintf(out, "argument%zu\n", i);
    }
    if (!guess->returns_status && guess->result == LOOKS_LIKE_TEXT)
        fputs("    param char* returned\n", out);
}

/* The file has only a status's name, and only that is ever shown. So any free number serves. */
static char *describe(const struct dialect *dialect)
{
    char *text, *name;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        memory_exhausted();
    const struct type *status = dialect->schema->status;
    unsigned number = 1 << 30;
    fputs(dialect->text, out);
    MAP_EACH(name, &dialect->statuses)
        fprintf(out, "amend %s\n    value %s %u\n", status->name, name, number++);
    const struct guess *guess;
    MAP_EACH(guess, &dialect->guesses)
        declare(out, guess,
                guess->has_stopped_early && !guess->has_failed ? "hsa_success_t" : status->name);
    if (fclose(out) != 0)
        memory_exhausted();
    return text;
}

bool dialect_settle(struct dialect *dialect, struct writer *writer, struct error *error)
{
    if (map_count(&dialect->guesses)) {
        char *text = describe(dialect);
        unload(dialect);
        free(dialect->text);
        dialect->text = text;
        if (!load(dialect, error))
            return false;
    }
    writer_schema(writer, dialect->schema->api, dialect->text, dialect->first_kind);
    return true;
}
