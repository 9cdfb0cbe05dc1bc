/* Makes a schema from a script, in steps, since a name may be used before it is declared. */
#include "schema/builder.h"

#include "base/list.h"

static bool is_function(const struct statement *statement)
{
    return statement_is(statement, "function") || statement_is(statement, "note");
}

static bool is_type(const struct statement *statement)
{
    return list_contains("alias handle enum flags properties struct union", ' ',
                         statement_word(statement, 0));
}

static bool note_declaration(struct builder *builder, struct statement *statement)
{
    if (!is_type(statement))
        return true;
    const char *name = statement_word(statement, 1);
    void **slot = map_slot_string(&builder->declarations, name);
    if (*slot || map_get_string(&builder->schema->types_by_name, name) || strpbrk(name, "*["))
        return statement_error(statement, builder->error, "`%s` cannot be declared again", name);
    *slot = statement;
    return true;
}

static bool add_values(struct builder *builder, struct type *type, struct statement *statement)
{
    ARRAY_EACH(line, statement->body)
        if (statement_is(line, "value") && statement_in_version(line, builder->schema->version) &&
            !builder_value(builder, type, line))
            return false;
    return true;
}

static bool define_constants(struct builder *builder, struct statement *statement)
{
    if (!is_type(statement))
        return true;
    struct type *type = builder_type(builder, statement_word(statement, 1), statement);
    return type && add_values(builder, type, statement);
}

static bool amend_constants(struct builder *builder, struct statement *statement)
{
    if (!statement_is(statement, "amend"))
        return true;
    for (size_t i = 0; i < builder->schema->types.count; i++) {
        struct type *type = builder->schema->types.items[i];
        if (!type->target && statement_matches(statement, type->name) &&
            !add_values(builder, type, statement))
            return false;
    }
    return true;
}

/* `first` is the place of the type among a line's words; the name and the shape follow it. */
static bool add_members(struct builder *builder, struct statement *statement, member_list *members,
                        size_t first)
{
    ARRAY_EACH(line, statement->body) {
        if (!statement_in_version(line, builder->schema->version))
            continue;
        struct member member = {.spelling = statement_word(line, first),
                                .name = statement_word(line, first + 1),
                                .index = members->count,
                                .is_input = true};
        if (!(member.type = builder_type(builder, member.spelling, line)))
            return false;
        if (!member.type->size || !*member.name)
            return statement_error(line, builder->error, "a type with a size and a name must come");
        member.offset = first > 1 ? strtoul(statement_word(line, 1), NULL, 0) : 0;
        ARRAY_PUSH(*members, member);
    }
    /* Only now: shapes point at siblings, which move while the list grows. */
    size_t index = 0;
    ARRAY_EACH(line, statement->body)
        if (statement_in_version(line, builder->schema->version) && index < members->count &&
            !builder_shape(builder, &members->items[index++], members, line, first + 2))
            return false;
    return true;
}

static bool define_fields(struct builder *builder, struct statement *statement)
{
    if (!statement_is(statement, "struct") && !statement_is(statement, "union"))
        return true;
    struct type *type = builder_type(builder, statement_word(statement, 1), statement);
    if (!type || !add_members(builder, statement, &type->fields, 2))
        return false;
    ARRAY_EACH(field, type->fields)
        if ((uint64_t)field->offset + field->type->size > type->size)
            return statement_error(statement, builder->error, "`%s` lies outside `%s`", field->name,
                                   type->name);
    return true;
}

static struct function *add_function(struct schema *schema, const char *name,
                                     const struct type *result)
{
    struct function *function = NEW(struct function);
    *function = (struct function){
        .name = name,
        .schema = schema,
        .result = {.name = "result", .spelling = result->name, .type = result, .is_output = true},
    };
    ARRAY_PUSH(schema->functions, function);
    return function;
}

static bool define_function(struct builder *builder, struct statement *statement,
                            const char *status_spelling)
{
    bool is_note = statement_is(statement, "note");
    const char *spelling = is_note ? "void" : statement_word(statement, 2);
    const struct type *result = strcmp(spelling, status_spelling) == 0
                                    ? builder->schema->status
                                    : builder_type(builder, spelling, statement);
    if (!result)
        return false;
    if (statement->body.count > SCHEMA_PARAM_LIMIT)
        return statement_error(statement, builder->error, "more than %d parameters",
                               SCHEMA_PARAM_LIMIT);
    struct function *function = add_function(builder->schema, statement_word(statement, 1), result);
    function->result.spelling = spelling;
    function->declaration = statement;
    function->index = builder->schema->declared_functions;
    function->is_note = is_note;
    return add_members(builder, statement, &function->params, 1);
}

static bool define_functions(struct builder *builder, struct script *script)
{
    struct schema *schema = builder->schema;
    const struct statement *status = script_find(script, "status");
    if (status && !(schema->status = builder_type(builder, statement_word(status, 1), status)))
        return false;
    if (status && (schema->status->kind != TYPE_ENUM || schema->status->size != sizeof(uint32_t)))
        return statement_error(status, builder->error, "a status must be an enum of 4 bytes");
    const char *status_spelling = status ? statement_option(status, "for") : NULL;
    ARRAY_EACH(statement, script->statements) {
        if (!is_function(statement))
            continue;
        if (statement_in_version(statement, schema->version) &&
            !define_function(builder, statement, status_spelling ? status_spelling : "\n"))
            return false;
        schema->declared_functions++;
    }
    return true;
}

static bool amend_shapes(struct builder *builder, struct statement *statement)
{
    return !statement_is(statement, "amend") || builder_amend(builder, statement);
}

static uint32_t whole_words(uint32_t size)
{
    return (size + 3) & ~3U;
}

/* An entry holds the parameters in order. An exit holds the status, then any other result. */
static enum form form_of(const struct member *member)
{
    const struct type *type = member->type, *target = type->target;
    if (!member_has_target(member))
        return type_is_scalar(type) && type->kind != TYPE_TEXT ? FORM_NUMBER : FORM_OTHER;
    if (member->select || member->chain || member->lengths || member->is_packed)
        return FORM_OTHER;
    if (member->count)
        return member->is_output ? FORM_OTHER : FORM_COUNTED;
    bool is_one_number = member->fixed_count <= 1 && !member->is_attached &&
                         (target->kind == TYPE_INTEGER || target->kind == TYPE_HANDLE);
    return is_one_number && member->is_output && !member->is_input ? FORM_OUTPUT : FORM_OTHER;
}

static void index_constants(struct type *type)
{
    ARRAY_EACH(constant, type->constants)
        if (!type_constant(type, constant->number))
            number_map_set(&type->by_number, constant->number, constant);
}

static void lay_out(struct function *function)
{
    const struct type *status = function->schema->status;
    ARRAY_EACH(param, function->params) {
        param->form = form_of(param);
        param->offset = function->entry_size;
        function->entry_size += whole_words(param->type->size);
        if (status && param->is_output && param->type->kind == TYPE_POINTER &&
            param->type->target == status)
            function->status = param;
    }
    if (status && function->result.type == status)
        function->status = &function->result;
    else if (function->status)
        function->result.offset = sizeof(uint32_t);
    function->exit_size = function->result.offset + whole_words(function->result.type->size);
}

static bool each_statement(struct builder *builder, struct script *script,
                           bool (*step)(struct builder *, struct statement *))
{
    ARRAY_EACH(statement, script->statements)
        if (statement_in_version(statement, builder->schema->version) && !step(builder, statement))
            return false;
    return true;
}

struct schema *schema_new(struct script *script, const char *version, struct error *error)
{
    const struct statement *api = script_find(script, "api");
    struct schema *schema = NEW(struct schema);
    schema->api = api ? statement_word(api, 1) : "";
    schema->version = memory_string(version);
    struct builder builder = {.schema = schema, .error = error};
    builder_add_builtins(&builder);
    bool made = (*schema->api || error_set(error, "a description lacks its `api` line")) &&
                each_statement(&builder, script, note_declaration) &&
                each_statement(&builder, script, define_constants) &&
                each_statement(&builder, script, amend_constants) &&
                each_statement(&builder, script, define_fields) &&
                define_functions(&builder, script) &&
                each_statement(&builder, script, amend_shapes);
    map_clear(&builder.declarations, NULL);
    if (!made) {
        schema_free(schema);
        return NULL;
    }
    ARRAY_EACH(type, schema->types)
        index_constants(*type);
    ARRAY_EACH(function, schema->functions)
        lay_out(*function);
    return schema;
}

struct function *schema_add_undescribed(struct schema *schema, const char *name)
{
    const struct type *nothing = map_get_string(&schema->types_by_name, "void");
    struct function *function =
        add_function(schema, name, schema->status ? schema->status : nothing);
    lay_out(function);
    return function;
}

void schema_free(struct schema *schema)
{
    if (!schema)
        return;
    ARRAY_EACH(type, schema->types) {
        ARRAY_FREE((*type)->constants);
        number_map_clear(&(*type)->by_number, NULL);
        ARRAY_FREE((*type)->fields);
        free((char *)(*type)->name);
        free(*type);
    }
    ARRAY_EACH(function, schema->functions) {
        ARRAY_FREE((*function)->params);
        free(*function);
    }
    ARRAY_FREE(schema->types);
    ARRAY_FREE(schema->functions);
    map_clear(&schema->types_by_name, NULL);
    free((char *)schema->version);
    free(schema);
}
