#include "model/evaluate.h"

static bool is_wanted(const struct step *step, const struct value *key, size_t index)
{
    if (step->kind == STEP_PROPERTY)
        return key->kind == VALUE_SCALAR && key->number == step->number;
    return index == step->number;
}

static bool take_step(struct value *value, const struct step *step)
{
    struct value whole = *value, key = {.kind = VALUE_BYTES};
    if (step->kind == STEP_PAIR)
        return value_look_up(&whole, step->key, value);
    size_t index = step->kind == STEP_FIELD ? step->number : 0;
    for (size_t position = index; value_next(&whole, &position, &key, value); index++)
        if (is_wanted(step, &key, index))
            return true;
    return false;
}

static bool term_value(const struct call *call, const struct term *term, struct value *value)
{
    const struct member *member = term->member;
    if (member->is_output && !member->is_input && !call->has_returned)
        return false;
    call_load(call, member, value);
    if (value_is_address(value) && value->type == member->type && member_has_target(member))
        return false;
    ARRAY_EACH(step, term->steps)
        if (!take_step(value, step))
            return false;
    return true;
}

static inline bool term_number(const struct call *call, const struct term *term, uint64_t *number)
{
    const struct member *member = term->member;
    if (!member) {
        *number = term->number;
        return true;
    }
    if (member->form == FORM_NUMBER && member->is_input) {
        *number = call_number(call, member);
        return true;
    }
    struct value value;
    if (!term_value(call, term, &value) || value.kind != VALUE_SCALAR)
        return false;
    *number = value.number;
    return true;
}

bool operand_compute(const struct call *call, const struct operand *operand, uint64_t *number)
{
    if (!operand->terms.count)
        return false;
    uint64_t sum = 0, next;
    ARRAY_EACH(term, operand->terms) {
        if (!term_number(call, term, &next))
            return false;
        sum = term->operation == '*'   ? sum * next
              : term->operation == '&' ? sum & next
              : term->operation == '=' ? sum == next
                                       : next;
    }
    *number = sum;
    return true;
}

bool operand_value(const struct call *call, const struct operand *operand, struct value *value)
{
    return operand && operand_member(operand) && term_value(call, operand->terms.items, value);
}

char *operand_string(const struct call *call, const struct operand *operand)
{
    struct value value;
    if (!operand_value(call, operand, &value) || value.kind != VALUE_STRING)
        return NULL;
    return memory_copy(value.bytes.data, value.bytes.size);
}

static bool is_one_number(const struct operand *operand)
{
    return operand->input ? operand->input->type->kind != TYPE_TEXT
                          : operand->terms.count > 1 || !operand_member(operand);
}

bool numbers_take(struct numbers *numbers, uint64_t *number)
{
    struct value *value = &numbers->value;
    const struct operand *operand = numbers->unread;
    numbers->unread = NULL;
    if (operand && is_one_number(operand)) {
        numbers->is_over = true;
        return operand_number(value->call, operand, number);
    }
    if (operand && (numbers->is_over = !operand_value(value->call, operand, value)))
        return false;
    if (value->kind == VALUE_SCALAR) {
        *number = value->number;
        return numbers->is_over = true;
    }
    size_t size = value->type->size;
    if (value->kind != VALUE_LIST || numbers->position + size > value->bytes.size)
        return false;
    *number = value_load(value->type, value->bytes.data + numbers->position, size);
    numbers->position += size;
    return true;
}

enum excuse call_excuse(const struct call *call)
{
    const struct constant *status = call_failure(call);
    return status ? status->excuse : NO_EXCUSE;
}

bool is_late_question(const struct function *function, uint32_t status)
{
    const struct constant *constant =
        status ? type_constant(function->schema->status, status) : NULL;
    return constant && constant->excuse == EXCUSE_SHUT_DOWN && function_does(function, VERB_PROBES);
}

bool call_is_error(const struct call *call)
{
    if (!call->failed || function_does(call->function, VERB_PROBES))
        return false;
    uint64_t status;
    ARRAY_EACH(effect, call->function->meaning->effects)
        if (effect->verb == VERB_TOLERATES && operand_number(call, effect->subject, &status) &&
            (uint32_t)status == call->status)
            return false;
    return call_excuse(call) != EXCUSE_SHUT_DOWN;
}
