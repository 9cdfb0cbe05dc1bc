/* Emits the calls by which the recorder follows frees (recorder/freed.h), for an API that has a
 * note to say what it sees. */
#include "generator.h"

static bool is_wanted(const struct emitter *emitter)
{
    ARRAY_EACH(function, emitter->version->schema->functions)
        if (strcmp((*function)->name, "freed_memory_facts") == 0)
            return !emitter->function->is_note;
    return false;
}

/* The parameter that the operand is, with nothing done to it; else NULL. */
static const struct member *plain(const struct operand *operand)
{
    const struct member *member = operand ? operand_member(operand) : NULL;
    bool is_plain = member && operand->terms.count == 1 && !operand->terms.items[0].steps.count;
    return is_plain && member->is_input && !member_has_target(member) && !member->type->object
               ? member
               : NULL;
}

static void emit_size(const struct emitter *emitter, const struct effect *effect)
{
    const struct member *size = plain(effect->operands[KEY_SIZE]);
    if (size)
        EMIT(emitter, "a%u", size->index);
    else
        EMIT(emitter, "1");
}

void emit_freed_checks(const struct emitter *emitter)
{
    ARRAY_EACH(effect, emitter->function->meaning->effects) {
        bool is_range = effect->verb == VERB_READS || effect->verb == VERB_WRITES ||
                        effect->verb == VERB_TOUCHES || effect->verb == VERB_MAPS;
        const struct member *address =
            plain(is_range                             ? effect->subject
                  : effect->verb == VERB_SETS_ARGUMENT ? effect->operands[KEY_POINTER]
                  : effect->verb == VERB_CREATES       ? effect->operands[KEY_HOST]
                                                       : NULL);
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
    const char *condition = function->status ? "if (!status) " : "";
    ARRAY_EACH(effect, function->meaning->effects) {
        const struct member *subject = operand_member(effect->subject);
        if (effect->verb == VERB_FREES && plain(effect->subject) && is_wanted(emitter) &&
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
