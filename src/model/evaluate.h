/* The values that an effect's operands have in one call. An operand is absent if the effect lacks
 * it, or if it leads through a pointer whose target was not recorded. */
#ifndef MODEL_EVALUATE_H
#define MODEL_EVALUATE_H

#include "format/value.h"
#include "schema/meaning.h"

/* False if it is absent. */
bool operand_value(const struct call *call, const struct operand *operand, struct value *value);
/* The part of operand_number that is not inline. */
bool operand_compute(const struct call *call, const struct operand *operand, uint64_t *number);

static inline bool operand_number(const struct call *call, const struct operand *operand,
                                  uint64_t *number)
{
    if (!operand || !operand->input)
        return operand && operand_compute(call, operand, number);
    const struct type *type = operand->input->type;
    *number = value_load(type, call->entry.data + operand->input->offset, type->size);
    return true;
}

/* A copy that the caller frees, or NULL. */
char *operand_string(const struct call *call, const struct operand *operand);

/* 0 if it is absent. */
static inline uint64_t effect_number(const struct call *call, const struct effect *effect,
                                     enum key key)
{
    uint64_t number;
    return operand_number(call, effect->operands[key], &number) ? number : 0;
}

static inline bool effect_holds(const struct call *call, const struct effect *effect)
{
    return !effect->operands[KEY_IF] || effect_number(call, effect, KEY_IF);
}

/* Walks the numbers of a value that is one number or a list of them. */
struct numbers {
    struct value value;
    size_t position;
    bool is_over;
    const struct operand *unread; /* it is decoded in place, at the first step */
};

static inline struct numbers operand_numbers(const struct call *call, const struct operand *operand)
{
    return (struct numbers){.value.call = call, .is_over = !operand, .unread = operand};
}

/* The part of numbers_next that is not inline. */
bool numbers_take(struct numbers *numbers, uint64_t *number);

static inline bool numbers_next(struct numbers *numbers, uint64_t *number)
{
    return !numbers->is_over && numbers_take(numbers, number);
}

/* Whether the call failed in a way that the program should care about. */
bool call_is_error(const struct call *call);

enum excuse call_excuse(const struct call *call);
/* A runtime above asks something of the API before each call of its own, and turns that call away
 * if the API has shut down. So each such answer may stand for a free that was never seen. */
bool is_late_question(const struct function *function, uint32_t status);

#endif
