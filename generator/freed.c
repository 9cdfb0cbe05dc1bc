/* Emits the calls by which the recorder follows frees (recorder/freed.h), for an API that has a
 * note to say what it sees. */
#include "generator.h"

static bool is_wanted(const struct emitter *emitter)
{
    return api_has_note(emitter, "freed_memory_facts") && !emitter->function->is_note;
}

const struct member *plain_parameter(const struct operand *operand)
{
    const struct member *member = operand ? operand_member(operand) : NULL;
    bool is_plain = member && operand->terms.count == 1 && !operand->terms.items[0].steps.count;
    return is_plain && member->is_input && !member_has_target(member) && !member->type->object
               ? member
               : NULL;
}

const struct member *effect_address(const struct effect *effect)
{
    bool is_range = effect->verb == VERB_READS || effect->verb == VERB_WRITES ||
                    effect->verb == VERB_TOUCHES || effect->verb == VERB_MAPS;
    return plain_parameter(is_range                             ? effect->subject
                           : effect->verb == VERB_SETS_ARGUMENT ? effect->operands[KEY_POINTER]
                           : effect->verb == VERB_CREATES       ? effect->operands[KEY_HOST]
                                                                : NULL);
}

static void emit_size(const struct emitter *emitter, const struct effect *effect)
{
    const struct member *size = plain_parameter(effect->operands[KEY_SIZE]);
    if (size)
        EMIT(emitter, "a%u", size->index);
    else
        EMIT(emitter, "1");
}

void emit_freed_checks(const struct emitter *emitter)
{
    ARRAY_EACH(effect, emitter->function->meaning->effects) {
        const struct member *address = effect_address(effect);
        if (!address || !is_wanted(emitter) || strcmp(effect_word(effect, KEY_KIND), "device") == 0)
            continue;
        EMIT(emitter, "    freed_check(a%u, ", address->index);
        if (effect->verb == VERB_SETS_ARGUMENT)
            EMIT(emitter, "0");
        else
            emit_size(emitter, effect);
        EMIT(emitter, ", %s_note_freed_memory_facts);\n", emitter->api->name);
    }
}

void emit_freed_updates(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    const char *condition = if_succeeded(function);
    ARRAY_EACH(effect, function->meaning->effects) {
        const struct member *subject = operand_member(effect->subject);
        if (effect->verb == VERB_FREES && plain_parameter(effect->subject) && is_wanted(emitter) &&
            strcmp(effect_word(effect, KEY_PENDING), "queued") != 0)
            EMIT(emitter, "    %sfreed_note_free(a%u);\n", condition, subject->index);
        if (effect->verb != VERB_ALLOCATES || !is_wanted(emitter) || !subject->is_output ||
            effect->subject->terms.items[0].steps.count)
            continue;
        EMIT(emitter, "    %sfreed_note_allocation(", condition);
        if (subject == &function->result)
            EMIT(emitter, "result, ");
        else
            EMIT(emitter, "capture_peek(a%u, 8, 0), ", subject->index);
        emit_size(emitter, effect);
        EMIT(emitter, ");\n");
    }
}
