/* An effect's operands, such as `size` or `flags&CL_MEM_READ_ONLY`, bound to one function's
 * parameters. The model evaluates them. */
#ifndef SCHEMA_OPERAND_H
#define SCHEMA_OPERAND_H

#include "schema/schema.h"

/* From a value to a part of it. */
struct step {
    enum { STEP_FIELD, STEP_PROPERTY, STEP_ELEMENT, STEP_PAIR } kind;
    uint64_t number; /* the field's index, the property's key, or the element's index */
    char *key;       /* of a pair */
};

struct term {
    char operation;              /* '*', '&' or '=': how it joins the terms before it */
    const struct member *member; /* NULL for a number */
    uint64_t number;
    ARRAY(struct step) steps;
};

struct operand {
    const char *word; /* for the keys that take one */
    ARRAY(struct term) terms;
    const struct member *input; /* if all that it is, is one input as it was passed */
    const struct type *type;    /* of its first term, if that is no number */
};

/* NULL if it names what the function lacks. */
struct operand *operand_new(const struct function *function, const char *text);
/* `word` is not copied. */
struct operand *operand_of_word(const char *word);
void operand_free(struct operand *operand);

/* The parameter or result that it starts from; NULL for a number or a NULL operand. */
static inline const struct member *operand_member(const struct operand *operand)
{
    return operand && operand->terms.count ? operand->terms.items[0].member : NULL;
}

/* What kind of object it names, itself or through a pointer; NULL if it names none. */
static inline const struct object_type *operand_object_type(const struct operand *operand)
{
    const struct type *type = operand ? operand->type : NULL;
    if (type && type->target)
        type = type->target;
    return type ? type->object : NULL;
}

#endif
