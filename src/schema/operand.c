#include "schema/operand.h"

/* Adds the step that `*path` starts with, and returns the type that it leads to, or NULL. */
static const struct type *add_step(struct term *term, const struct type *type, const char **path)
{
    if (**path == '[') {
        char *end;
        ARRAY_PUSH(term->steps, (struct step){STEP_ELEMENT, strtoul(*path + 1, &end, 10), NULL});
        *path = end + (*end == ']');
        return type->target;
    }
    size_t length = strcspn(*path + 1, ".[");
    char *name = memory_copy(*path + 1, length);
    *path += length + 1;
    const struct type *whole = type->target ? type->target : type;
    const struct member *field = members_find(&whole->fields, name);
    const struct constant *key = type_constant_named(whole, name);
    if (whole->is_pair && whole->fields.count) {
        ARRAY_PUSH(term->steps, (struct step){.kind = STEP_PAIR, .key = name});
        return ARRAY_LAST(whole->fields).type;
    }
    free(name);
    if (field) {
        /* A union's value is that of its valid field already. */
        if (whole->kind != TYPE_UNION)
            ARRAY_PUSH(term->steps, (struct step){STEP_FIELD, field->index, NULL});
        return field->type;
    }
    if (!key || whole->kind != TYPE_PROPERTIES)
        return NULL;
    ARRAY_PUSH(term->steps, (struct step){STEP_PROPERTY, key->number, NULL});
    return key->selects ? key->selects : whole;
}

static void free_steps(struct term *term)
{
    ARRAY_EACH(step, term->steps)
        free(step->key);
    ARRAY_FREE(term->steps);
}

static bool bind_path(struct term *term, const struct function *function, const char *path,
                      const struct type **type)
{
    size_t length = strcspn(path, ".[");
    char *name = memory_copy(path, length);
    bool is_result = strcmp(name, "result") == 0;
    term->member = is_result ? &function->result : members_find(&function->params, name);
    free(name);
    *type = term->member ? term->member->type : NULL;
    for (path += length; *type && *path;)
        *type = add_step(term, *type, &path);
    if (!*type) {
        free_steps(term);
        term->member = NULL;
    }
    return *type != NULL;
}

static bool bind_number(struct term *term, const struct function *function, const char *text)
{
    if (schema_parse_number(text, &term->number))
        return true;
    bool looks_constant = !strpbrk(text, "abcdefghijklmnopqrstuvwxyz");
    const struct constant *constant =
        looks_constant ? schema_constant(function->schema, text) : NULL;
    term->number = constant ? constant->number : 0;
    return constant != NULL;
}

/* `choices` is "a|b|…". */
static bool add_term(struct operand *operand, const struct function *function, char operation,
                     char *choices)
{
    while (choices) {
        const char *choice = strsep(&choices, "|");
        struct term term = {.operation = operation};
        const struct type *type;
        if (bind_path(&term, function, choice, &type) || bind_number(&term, function, choice)) {
            if (!operand->terms.count)
                operand->type = type;
            ARRAY_PUSH(operand->terms, term);
            return true;
        }
    }
    return false;
}

struct operand *operand_new(const struct function *function, const char *text)
{
    struct operand *operand = NEW(struct operand);
    for (char operation = 0;;) {
        size_t length = strcspn(text, "*&=");
        char *choices = memory_copy(text, length);
        bool added = add_term(operand, function, operation, choices);
        free(choices);
        if (!added) {
            operand_free(operand);
            return NULL;
        }
        const struct member *member = operand_member(operand);
        operand->input = !operation && member && member_is_plain_input(member) ? member : NULL;
        if (!(operation = text[length]))
            return operand;
        text += length + (operation == '=' && text[length + 1] ? 2 : 1);
    }
}

struct operand *operand_of_word(const char *word)
{
    struct operand *operand = NEW(struct operand);
    operand->word = word;
    return operand;
}

void operand_free(struct operand *operand)
{
    if (!operand)
        return;
    ARRAY_EACH(term, operand->terms)
        free_steps(term);
    ARRAY_FREE(operand->terms);
    free(operand);
}
