/* Types: the built-in ones, the declared ones, and the pointers and arrays made from them. */
#include <errno.h>

#include "schema/builder.h"

enum { POINTER_SIZE = 8, TYPE_SIZE_LIMIT = 1 << 16, TYPE_DEPTH_LIMIT = 16 };

static const struct type builtins[] = {
    {.name = "void", .kind = TYPE_VOID},
    {.name = "u8", .kind = TYPE_INTEGER, .size = 1},
    {.name = "u16", .kind = TYPE_INTEGER, .size = 2},
    {.name = "u32", .kind = TYPE_INTEGER, .size = 4},
    {.name = "u64", .kind = TYPE_INTEGER, .size = 8},
    {.name = "i8", .kind = TYPE_INTEGER, .size = 1, .is_signed = true},
    {.name = "i16", .kind = TYPE_INTEGER, .size = 2, .is_signed = true},
    {.name = "i32", .kind = TYPE_INTEGER, .size = 4, .is_signed = true},
    {.name = "i64", .kind = TYPE_INTEGER, .size = 8, .is_signed = true},
    {.name = "f32", .kind = TYPE_FLOAT, .size = 4},
    {.name = "f64", .kind = TYPE_FLOAT, .size = 8},
    {.name = "bool", .kind = TYPE_BOOL, .size = 1},
    {.name = "char", .kind = TYPE_CHAR, .size = 1},
    {.name = "text", .kind = TYPE_TEXT, .size = 4},
};

static struct type *add_type(struct builder *builder, const char *name, struct type model)
{
    struct type *type = NEW(struct type);
    *type = model;
    type->name = memory_string(name);
    ARRAY_PUSH(builder->schema->types, type);
    return *map_slot_string(&builder->schema->types_by_name, name) = type;
}

void builder_add_builtins(struct builder *builder)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        add_type(builder, builtins[i].name, builtins[i]);
}

bool schema_parse_number(const char *text, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 0);
    return end != text && !*end && !errno;
}

static struct type *resolve(struct builder *builder, const char *spelling,
                            const struct statement *user, unsigned depth);

/* `suffix` is the last "*", "[]" or "[N]" of the spelling. */
static struct type *derive(struct builder *builder, const char *spelling, const char *suffix,
                           const struct statement *user, unsigned depth)
{
    char *inner = memory_copy(spelling, suffix - spelling);
    struct type *target = resolve(builder, inner, user, depth);
    free(inner);
    if (!target)
        return NULL;
    struct type model = {.kind = TYPE_POINTER, .size = POINTER_SIZE, .target = target};
    if (*suffix == '[') {
        unsigned long length = strtoul(suffix + 1, NULL, 10);
        if (!target->size || length > TYPE_SIZE_LIMIT / target->size) {
            statement_error(user, builder->error, "`%s` has no size that can be used", spelling);
            return NULL;
        }
        model.kind = TYPE_ARRAY;
        model.size = length * target->size;
    }
    return add_type(builder, spelling, model);
}

static struct type *declare_named_integer(struct builder *builder, const struct statement *line,
                                          unsigned depth)
{
    struct type *base = resolve(builder, statement_word(line, 2), line, depth);
    if (!base)
        return NULL;
    if (!type_is_scalar(base)) {
        statement_error(line, builder->error, "`%s` is no integer type", base->name);
        return NULL;
    }
    enum type_kind kind = statement_is(line, "enum")    ? TYPE_ENUM
                          : statement_is(line, "flags") ? TYPE_FLAGS
                                                        : TYPE_PROPERTIES;
    return add_type(builder, statement_word(line, 1),
                    (struct type){.kind = kind, .size = base->size, .is_signed = base->is_signed});
}

static struct type *declare_record(struct builder *builder, const struct statement *line)
{
    uint64_t size;
    if (!schema_parse_number(statement_word(line, 2), &size) || !size || size > TYPE_SIZE_LIMIT) {
        statement_error(line, builder->error, "`%s` is no size", statement_word(line, 2));
        return NULL;
    }
    enum type_kind kind = statement_is(line, "struct") ? TYPE_STRUCT : TYPE_UNION;
    return add_type(
        builder, statement_word(line, 1),
        (struct type){.kind = kind, .size = size, .is_pair = statement_has_word(line, "pair")});
}

/* Makes the type without its values or fields, which may name types that are still to come. */
static struct type *declare(struct builder *builder, const struct statement *line, unsigned depth)
{
    const char *name = statement_word(line, 1);
    if (statement_is(line, "handle"))
        return add_type(builder, name, (struct type){.kind = TYPE_HANDLE, .size = POINTER_SIZE});
    if (statement_is(line, "struct") || statement_is(line, "union"))
        return declare_record(builder, line);
    if (!statement_is(line, "alias"))
        return declare_named_integer(builder, line, depth);
    struct type *type = resolve(builder, statement_word(line, 2), line, depth);
    return *map_slot_string(&builder->schema->types_by_name, name) = type;
}

static struct type *resolve(struct builder *builder, const char *spelling,
                            const struct statement *user, unsigned depth)
{
    struct type *type = map_get_string(&builder->schema->types_by_name, spelling);
    if (type)
        return type;
    if (depth > TYPE_DEPTH_LIMIT) {
        statement_error(user, builder->error, "`%s` is defined by itself", spelling);
        return NULL;
    }
    size_t length = strlen(spelling);
    if (length && spelling[length - 1] == '*')
        return derive(builder, spelling, spelling + length - 1, user, depth + 1);
    if (strchr(spelling, '['))
        return derive(builder, spelling, strrchr(spelling, '['), user, depth + 1);
    const struct statement *declaration = map_get_string(&builder->declarations, spelling);
    if (declaration)
        return declare(builder, declaration, depth + 1);
    statement_error(user, builder->error, "there is no type `%s`", spelling);
    return NULL;
}

struct type *builder_type(struct builder *builder, const char *spelling,
                          const struct statement *user)
{
    return resolve(builder, spelling, user, 0);
}

/* As the reader loads a value of this type: extended by sign or by zero. */
static uint64_t fit(const struct type *type, uint64_t number)
{
    unsigned spare = 64 - 8 * type->size;
    return type->is_signed ? (uint64_t)((int64_t)(number << spare) >> spare)
                           : number << spare >> spare;
}

bool builder_value(struct builder *builder, struct type *type, struct statement *line)
{
    if (type->kind != TYPE_ENUM && type->kind != TYPE_FLAGS && type->kind != TYPE_PROPERTIES)
        return true;
    const char *name = statement_word(line, 1);
    struct constant *constant = (struct constant *)type_constant_named(type, name);
    uint64_t number;
    if (!constant && schema_parse_number(statement_word(line, 2), &number)) {
        ARRAY_PUSH(type->constants, (struct constant){.name = name, .number = fit(type, number)});
        constant = &ARRAY_LAST(type->constants);
    }
    if (!constant)
        return true;
    ARRAY_EACH(word, line->words)
        word->used = true;
    const char *selects = statement_option(line, "of");
    return !selects || (constant->selects = builder_type(builder, selects, line));
}

const struct constant *type_constant_named(const struct type *type, const char *name)
{
    ARRAY_EACH(constant, type->constants)
        if (strcmp(constant->name, name) == 0)
            return constant;
    return NULL;
}

const struct constant *schema_constant(const struct schema *schema, const char *name)
{
    ARRAY_EACH(type, schema->types) {
        const struct constant *constant = type_constant_named(*type, name);
        if (constant)
            return constant;
    }
    return NULL;
}
