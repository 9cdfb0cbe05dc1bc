/* The words that say what a pointer leads to, on a declaration or in an `amend` block. */
#include "schema/builder.h"

struct member *members_find(const member_list *members, const char *name)
{
    ARRAY_EACH(member, *members)
        if (strcmp(member->name, name) == 0)
            return member;
    return NULL;
}

static bool set_direction(struct member *member, const char *word)
{
    if (strcmp(word, "out") == 0 || strcmp(word, "inout") == 0 || strcmp(word, "in") == 0) {
        member->is_input = word[0] == 'i';
        member->is_output = strcmp(word, "in") != 0;
    } else if (strcmp(word, "always") == 0) {
        member->always = true;
    } else if (strcmp(word, "opaque") == 0) {
        member->opaque = true;
    } else if (strcmp(word, "attached") == 0 || strcmp(word, "packed") == 0) {
        member->is_attached = true;
        member->is_packed = word[0] == 'p';
        member->opaque = false;
    } else {
        return false;
    }
    return true;
}

static bool is_count(const struct member *member)
{
    return member && type_is_scalar(member->type) && member->type->kind != TYPE_POINTER;
}

static bool points_at_count(const struct member *member)
{
    return member && member->type->kind == TYPE_POINTER &&
           member->type->target->kind == TYPE_INTEGER;
}

/* False if the word names no sibling that can serve. */
static bool set_sibling(struct member *member, const member_list *siblings, const char *word)
{
    const char *equals = strchr(word, '=');
    const struct member *sibling = equals ? members_find(siblings, equals + 1) : NULL;
    if (word_option(word, "count") && schema_parse_number(equals + 1, &member->fixed_count))
        member->count = NULL;
    else if (word_option(word, "count") && is_count(sibling))
        member->count = sibling;
    else if (word_option(word, "select") && is_count(sibling))
        member->select = sibling;
    else if (word_option(word, "filled") && points_at_count(sibling))
        member->filled = sibling;
    else if (word_option(word, "lengths") && points_at_count(sibling))
        member->lengths = sibling;
    else
        return false;
    return true;
}

static bool retype(struct builder *builder, struct member *member, const char *spelling,
                   const struct statement *line)
{
    const struct type *type = builder_type(builder, spelling, line);
    if (!type)
        return false;
    if (type->size != member->type->size)
        return statement_error(line, builder->error, "`%s` and `%s` differ in size", spelling,
                               member->spelling);
    member->type = type;
    return true;
}

bool builder_shape(struct builder *builder, struct member *member, const member_list *siblings,
                   struct statement *line, size_t first)
{
    for (size_t i = 0; i < line->words.count; i++) {
        struct word *word = &line->words.items[i];
        const char *value;
        if (i < first) {
            word->used = true;
        } else if ((value = word_option(word->text, "as"))) {
            if (!(word->used = retype(builder, member, value, line)))
                return false;
        } else if ((value = word_option(word->text, "chain"))) {
            if (!(word->used = (member->chain = builder_type(builder, value, line))))
                return false;
        } else if ((value = word_option(word->text, "when"))) {
            word->used |= (member->when = schema_constant(builder->schema, value)) != NULL;
        } else {
            word->used |=
                set_direction(member, word->text) || set_sibling(member, siblings, word->text);
        }
    }
    return true;
}

static bool amend_members(struct builder *builder, struct statement *amend, member_list *members,
                          struct member *result)
{
    ARRAY_EACH(line, amend->body) {
        if (!statement_is(line, "shape") || !statement_in_version(line, builder->schema->version))
            continue;
        const char *name = statement_word(line, 1);
        struct member *member = strcmp(name, "result") == 0 ? result : members_find(members, name);
        if (member && !builder_shape(builder, member, members, line, 2))
            return false;
    }
    return true;
}

bool builder_amend(struct builder *builder, struct statement *amend)
{
    struct schema *schema = builder->schema;
    ARRAY_EACH(function, schema->functions)
        if (statement_matches(amend, (*function)->name) &&
            !amend_members(builder, amend, &(*function)->params, &(*function)->result))
            return false;
    /* By index: a shape may make a new pointer type, and so move the array. */
    for (size_t i = 0; i < schema->types.count; i++) {
        struct type *type = schema->types.items[i];
        if (type->fields.count && statement_matches(amend, type->name) &&
            !amend_members(builder, amend, &type->fields, NULL))
            return false;
    }
    return true;
}
