/* Prints one version of a description as JSON, as xputrace itself understands it, so that the
 * tests can hold it against the vendor's header without a second parser. Descriptions have no
 * character that JSON would need escaped. */
#include <inttypes.h>
#include <stdio.h>

#include "schema/meaning.h"

#define WORD(name, word) word,
static const char *const verb_words[] = {VERBS(WORD)};
static const char *const key_words[] = {KEYS(WORD)};
static const char *const kind_words[] = {
    [TYPE_VOID] = "void",       [TYPE_INTEGER] = "integer",
    [TYPE_FLOAT] = "float",     [TYPE_BOOL] = "bool",
    [TYPE_CHAR] = "char",       [TYPE_TEXT] = "text",
    [TYPE_HANDLE] = "handle",   [TYPE_ENUM] = "enum",
    [TYPE_FLAGS] = "flags",     [TYPE_PROPERTIES] = "properties",
    [TYPE_STRUCT] = "struct",   [TYPE_UNION] = "union",
    [TYPE_POINTER] = "pointer", [TYPE_ARRAY] = "array",
};

/* What goes before an item of a list. */
#define COMMA(item, array) ((item) == (array).items ? "" : ",")
#define NAME_OF(named) ((named) ? (named)->name : NULL)

/* Follows another key. An absent value leaves the key out. */
static void print_text(const char *key, const char *value)
{
    if (value)
        printf(",\"%s\":\"%s\"", key, value);
}

static void print_flag(const char *key, bool value)
{
    printf(",\"%s\":%s", key, value ? "true" : "false");
}

static void print_member(const struct member *member)
{
    printf("{\"name\":\"%s\",\"offset\":%" PRIu32, member->name, member->offset);
    print_text("spelling", member->spelling);
    print_text("type", member->type->name);
    print_flag("output", member->is_output);
    print_text("count", NAME_OF(member->count));
    print_text("select", NAME_OF(member->select));
    print_text("chain", NAME_OF(member->chain));
    print_text("when", NAME_OF(member->when));
    putchar('}');
}

static void print_members(const char *key, const member_list *members)
{
    printf(",\"%s\":[", key);
    ARRAY_EACH(member, *members) {
        fputs(COMMA(member, *members), stdout);
        print_member(member);
    }
    putchar(']');
}

static void print_type(const struct type *type)
{
    printf("{\"name\":\"%s\",\"size\":%" PRIu32, type->name, type->size);
    print_text("kind", kind_words[type->kind]);
    print_flag("signed", type->is_signed);
    print_text("target", NAME_OF(type->target));
    print_members("fields", &type->fields);
    fputs(",\"constants\":[", stdout);
    ARRAY_EACH(constant, type->constants) {
        printf("%s{\"name\":\"%s\",\"number\":%" PRIu64, COMMA(constant, type->constants),
               constant->name, constant->number);
        print_text("of", NAME_OF(constant->selects));
        putchar('}');
    }
    fputs("]}", stdout);
}

/* Each operand is shown as the parameter that it starts from. */
static void print_effect(const struct effect *effect)
{
    printf("{\"verb\":\"%s\"", verb_words[effect->verb]);
    print_text("subject", NAME_OF(operand_member(effect->subject)));
    for (size_t key = 0; key < KEY_COUNT; key++)
        print_text(key_words[key], NAME_OF(operand_member(effect->operands[key])));
    putchar('}');
}

static void print_function(const struct function *function)
{
    static const char *const options[] = {"id", "extension", "since", "before"};
    printf("{\"name\":\"%s\",\"result\":", function->name);
    print_member(&function->result);
    print_flag("note", function->is_note);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        print_text(options[i], statement_option(function->declaration, options[i]));
    print_members("params", &function->params);
    fputs(",\"effects\":[", stdout);
    ARRAY_EACH(effect, function->meaning->effects) {
        fputs(COMMA(effect, function->meaning->effects), stdout);
        print_effect(effect);
    }
    fputs("]}", stdout);
}

static void print_aliases(const struct schema *schema, const struct script *script)
{
    const char *comma = "";
    ARRAY_EACH(statement, script->statements) {
        if (!statement_is(statement, "alias") || !statement_in_version(statement, schema->version))
            continue;
        const char *name = statement_word(statement, 1);
        const struct type *type = map_get_string(&schema->types_by_name, name);
        printf("%s\"%s\":\"%s\"\n", comma, name, type->name);
        comma = ",";
    }
}

static void print_schema(const struct schema *schema, const struct script *script)
{
    fputs("{\"aliases\":{", stdout);
    print_aliases(schema, script);
    fputs("},\"types\":[", stdout);
    ARRAY_EACH(type, schema->types) {
        puts(COMMA(type, schema->types));
        print_type(*type);
    }
    fputs("],\"functions\":[", stdout);
    ARRAY_EACH(function, schema->functions) {
        puts(COMMA(function, schema->functions));
        print_function(*function);
    }
    puts("]}");
}

static bool print_version(struct script *script, const char *version, struct error *error)
{
    struct schema *schema = schema_new(script, version, error);
    struct meanings *meanings = schema ? meanings_load(schema, script, error) : NULL;
    bool loaded = meanings != NULL;
    if (loaded)
        print_schema(schema, script);
    meanings_free(meanings);
    schema_free(schema);
    return loaded;
}

int main(int argc, char **argv)
{
    struct script script = {0};
    struct error error;
    bool done = argc > 2 || error_set(&error, "usage: conformance VERSION FILE...");
    for (int i = 2; done && i < argc; i++)
        done = script_add_file(&script, argv[i], &error);
    done = done && print_version(&script, argv[1], &error);
    if (!done)
        fprintf(stderr, "conformance: %s\n", error.message);
    script_free(&script);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
