#include "recorder/unwind/rule_program.h"

#include "recorder/unwind/machine.h"

/* DWARF's DW_CFA_ codes. The last three carry an operand in their low six bits. */
enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2 = 0x03,
    CFA_ADVANCE_LOC4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEF_CFA = 0x0c,
    CFA_DEF_CFA_REGISTER = 0x0d,
    CFA_DEF_CFA_OFFSET = 0x0e,
    CFA_DEF_CFA_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SF = 0x11,
    CFA_DEF_CFA_SF = 0x12,
    CFA_DEF_CFA_OFFSET_SF = 0x13,
    CFA_VAL_OFFSET = 0x14,
    CFA_VAL_OFFSET_SF = 0x15,
    CFA_VAL_EXPRESSION = 0x16,
    CFA_AARCH64_NEGATE_RA_STATE = 0x2d,
    CFA_GNU_ARGS_SIZE = 0x2e,
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_OPERAND_BITS = 0x3f,
};

/* DWARF's DW_OP_ codes. */
enum { OP_DEREF = 0x06, OP_BREG0 = 0x70 };

/* Compilers remember one state at a time. */
enum { MOST_REMEMBERED = 8 };

struct interpreter {
    const struct frame_description *description;
    struct cursor program;
    uintptr_t location;
    struct rule rule, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

static void set_place(struct interpreter *state, uint64_t number, enum rule_place place,
                      int64_t offset)
{
    if (number == MACHINE_DWARF_FP) {
        state->rule.fp_place = place;
        state->rule.fp_offset = (int32_t)offset;
    } else if (number == state->description->return_register) {
        state->rule.return_place = place;
        state->rule.return_offset = (int32_t)offset;
    }
}

static void restore_place(struct interpreter *state, uint64_t number)
{
    if (number == MACHINE_DWARF_FP)
        set_place(state, number, state->initial.fp_place, state->initial.fp_offset);
    else
        set_place(state, number, state->initial.return_place, state->initial.return_offset);
}

static int64_t read_factored(struct interpreter *state, bool is_signed)
{
    return (int64_t)(cursor_leb128(&state->program, is_signed) * state->description->data_factor);
}

/* The only expressions understood start with the frame pointer plus an offset. */
static bool read_fp_offset(struct cursor *expression, int64_t *offset)
{
    bool from_fp = cursor_fixed(expression, 1) == OP_BREG0 + MACHINE_DWARF_FP;
    *offset = cursor_signed(expression);
    return from_fp;
}

static void set_place_by_expression(struct interpreter *state, uint64_t number)
{
    struct cursor expression = cursor_block(&state->program);
    int64_t offset;
    bool understood = read_fp_offset(&expression, &offset) && expression.at == expression.end;
    set_place(state, number, understood ? PLACE_AT_FP : PLACE_UNKNOWN, offset);
}

static void set_cfa_by_expression(struct interpreter *state)
{
    struct cursor expression = cursor_block(&state->program);
    int64_t offset;
    bool understood = read_fp_offset(&expression, &offset) &&
                      cursor_fixed(&expression, 1) == OP_DEREF && expression.at == expression.end;
    state->rule.kind = understood ? RULE_CFA_SAVED_AT_FP : RULE_UNKNOWN;
    state->rule.cfa_offset = (int32_t)offset;
}

static void set_cfa_register(struct interpreter *state)
{
    uint64_t number = cursor_unsigned(&state->program);
    state->rule.kind = number == MACHINE_DWARF_SP   ? RULE_CFA_FROM_SP
                       : number == MACHINE_DWARF_FP ? RULE_CFA_FROM_FP
                                                    : RULE_UNKNOWN;
}

/* The instructions whose first operand is a register. False for any other. */
static bool execute_on_register(struct interpreter *state, uint8_t code, uint64_t number)
{
    switch (code) {
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_EXTENDED_SF:
        set_place(state, number, PLACE_AT_CFA, read_factored(state, code != CFA_OFFSET_EXTENDED));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore_place(state, number);
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set_place(state, number, code == CFA_UNDEFINED ? PLACE_UNDEFINED : PLACE_UNCHANGED, 0);
        return true;
    case CFA_EXPRESSION:
        set_place_by_expression(state, number);
        return true;
    case CFA_REGISTER:
    case CFA_VAL_OFFSET:
    case CFA_VAL_OFFSET_SF:
        cursor_unsigned(&state->program);
        set_place(state, number, PLACE_UNKNOWN, 0);
        return true;
    case CFA_VAL_EXPRESSION:
        cursor_block(&state->program);
        set_place(state, number, PLACE_UNKNOWN, 0);
        return true;
    default:
        return false;
    }
}

/* The instructions that define the CFA. False for any other. */
static bool execute_on_cfa(struct interpreter *state, uint8_t code)
{
    if (code == CFA_DEF_CFA || code == CFA_DEF_CFA_SF || code == CFA_DEF_CFA_REGISTER)
        set_cfa_register(state);
    if (code == CFA_DEF_CFA || code == CFA_DEF_CFA_OFFSET)
        state->rule.cfa_offset = (int32_t)cursor_unsigned(&state->program);
    else if (code == CFA_DEF_CFA_SF || code == CFA_DEF_CFA_OFFSET_SF)
        state->rule.cfa_offset = (int32_t)read_factored(state, true);
    else if (code == CFA_DEF_CFA_EXPRESSION)
        set_cfa_by_expression(state);
    else
        return code == CFA_DEF_CFA_REGISTER;
    return true;
}

static bool advance(struct interpreter *state, uint64_t steps)
{
    state->location += steps * state->description->code_factor;
    return true;
}

static bool remember_state(struct interpreter *state)
{
    if (state->remembered_count == MOST_REMEMBERED)
        return false;
    state->remembered[state->remembered_count++] = state->rule;
    return true;
}

static bool restore_state(struct interpreter *state)
{
    if (state->remembered_count == 0)
        return false;
    state->rule = state->remembered[--state->remembered_count];
    return true;
}

static bool execute(struct interpreter *state, uint8_t code)
{
    switch (code > CFA_OPERAND_BITS ? code & ~CFA_OPERAND_BITS : code) {
    case CFA_ADVANCE_LOC:
        return advance(state, code & CFA_OPERAND_BITS);
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        return advance(state, cursor_fixed(&state->program, 1U << (code - CFA_ADVANCE_LOC1)));
    case CFA_OFFSET:
        return execute_on_register(state, CFA_OFFSET_EXTENDED, code & CFA_OPERAND_BITS);
    case CFA_RESTORE:
        return execute_on_register(state, CFA_RESTORE_EXTENDED, code & CFA_OPERAND_BITS);
    case CFA_REMEMBER_STATE:
        return remember_state(state);
    case CFA_RESTORE_STATE:
        return restore_state(state);
    case CFA_GNU_ARGS_SIZE:
        cursor_unsigned(&state->program);
        return true;
    case CFA_NOP:
    case CFA_AARCH64_NEGATE_RA_STATE: /* the walk strips every return address, signed or not */
        return true;
    default:
        return execute_on_cfa(state, code) ||
               execute_on_register(state, code, cursor_unsigned(&state->program));
    }
}

static bool run_until(struct interpreter *state, struct cursor program, uintptr_t instruction)
{
    state->program = program;
    while (state->program.at < state->program.end && state->location <= instruction) {
        if (!execute(state, cursor_fixed(&state->program, 1)))
            return false;
    }
    return true;
}

struct rule rule_program_run(const struct frame_description *description, uintptr_t instruction)
{
    if (description->is_signal_frame)
        return (struct rule){.kind = RULE_SIGNAL};
    struct interpreter state = {.description = description, .location = description->start};
    bool understood = run_until(&state, description->common_program, instruction);
    state.initial = state.rule;
    if (!understood || !run_until(&state, description->own_program, instruction))
        return (struct rule){.kind = RULE_UNKNOWN};
    if (state.rule.return_place == PLACE_UNDEFINED)
        return (struct rule){.kind = RULE_OUTERMOST};
    return state.rule;
}
