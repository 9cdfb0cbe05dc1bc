/* Emits the calls by which the recorder keeps kernels and allocations, and tells of them after a
 * gap (recorder/earlier.h). An API asks for each by having its note. */
#include "generator.h"

#include <ctype.h>

static bool is_kernel(const struct operand *operand)
{
    const struct object_type *type = operand_object_type(operand);
    return type && type->role == ROLE_KERNEL;
}

/* Whether each term is a parameter or the result, and they are only multiplied. */
static bool is_product(const struct operand *operand)
{
    if (!operand)
        return false;
    ARRAY_EACH(term, operand->terms)
        if (!term->member || term->steps.count ||
            (term != operand->terms.items && term->operation != '*'))
            return false;
    return true;
}

static void emit_product(const struct emitter *emitter, const struct operand *operand)
{
    ARRAY_EACH(term, operand->terms) {
        const struct member *member = term->member;
        EMIT(emitter, "%s", term == operand->terms.items ? "" : " * ");
        if (member == &emitter->function->result)
            EMIT(emitter, "result");
        else if (member_has_target(member))
            EMIT(emitter, "capture_peek(a%u, %u, 0)", member->index, member->type->target->size);
        else
            EMIT(emitter, "a%u", member->index);
    }
}

static void emit_tell(const struct emitter *emitter, const char *what, const struct member *member)
{
    EMIT(emitter, "    if (earlier_is_told())\n        earlier_tell_%s(%s_note_earlier_%s, a%u);\n",
         what, emitter->api->name, what, member->index);
}

void emit_earlier_uses(const struct emitter *emitter)
{
    const struct function *function = emitter->function;
    ARRAY_EACH(effect, function->meaning->effects) {
        const struct member *kernel = operand_member(effect->subject),
                            *address = effect_address(effect);
        if (address && api_has_note(emitter, "earlier_memory") && !function->is_note)
            emit_tell(emitter, "memory", address);
        if (effect->verb == VERB_LAUNCHES && kernel && kernel->type->object &&
            api_has_note(emitter, "earlier_kernel"))
            emit_tell(emitter, "kernel", kernel);
    }
}

/* A kernel that is made without a name loses that of the last one with its handle. */
static void emit_kernel(const struct emitter *emitter, const struct effect *effect)
{
    const struct member *subject = operand_member(effect->subject);
    const struct operand *name = effect->operands[KEY_NAME];
    bool is_named = is_product(name) && operand_member(name)->type->kind == TYPE_POINTER;
    if (!is_kernel(effect->subject) || subject->count || !is_product(effect->subject) ||
        (effect->verb != VERB_CREATES && !(is_named && emitter->function->is_note)))
        return;
    EMIT(emitter, "    %searlier_keep_kernel(%s_note_earlier_kernel, ",
         if_succeeded(emitter->function), emitter->api->name);
    emit_product(emitter, effect->subject);
    if (is_named)
        EMIT(emitter, ", (const char *)a%u);\n", operand_member(name)->index);
    else
        EMIT(emitter, ", NULL);\n");
}

static void emit_allocation(const struct emitter *emitter, const struct effect *effect)
{
    const char *kind = effect_word(effect, KEY_KIND);
    if (!is_product(effect->subject) || !is_product(effect->operands[KEY_SIZE]) ||
        emitter->function->is_note)
        return;
    EMIT(emitter, "    %searlier_keep_memory(%s_note_earlier_memory, ",
         if_succeeded(emitter->function), emitter->api->name);
    emit_product(emitter, effect->subject);
    EMIT(emitter, ", ");
    emit_product(emitter, effect->operands[KEY_SIZE]);
    EMIT(emitter, ", EARLIER_");
    for (kind = strcmp(kind, "mapping") == 0 ? "device" : kind; *kind; kind++)
        fputc(toupper(*kind), emitter->out);
    EMIT(emitter, ");\n");
}

static bool hides_order(const struct effect *effect)
{
    const char *kind = effect_word(effect, KEY_KIND);
    if (effect->verb == VERB_CREATES)
        return strcmp(kind, "user") == 0 || strcmp(kind, "latch") == 0 ||
               effect->operands[KEY_DEFERRED] || effect->operands[KEY_SYNCHRONOUS];
    return effect->verb == VERB_CAPTURES ||
           (effect->verb == VERB_OBSCURES && !effect->operands[KEY_IF]);
}

void emit_earlier_updates(const struct emitter *emitter)
{
    bool keeps_memory = api_has_note(emitter, "earlier_memory");
    ARRAY_EACH(effect, emitter->function->meaning->effects) {
        if (effect->verb == VERB_ALLOCATES && keeps_memory)
            emit_allocation(emitter, effect);
        else if (effect->verb == VERB_FREES && keeps_memory && plain_parameter(effect->subject))
            EMIT(emitter, "    %searlier_forget_memory(a%u);\n", if_succeeded(emitter->function),
                 plain_parameter(effect->subject)->index);
        else if (hides_order(effect))
            EMIT(emitter, "    earlier_hides_order();\n");
        else if (api_has_note(emitter, "earlier_kernel"))
            emit_kernel(emitter, effect);
    }
}
