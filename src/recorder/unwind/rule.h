/* How to get from a frame at one code address to its caller: the part of a row of DWARF's call
 * frame table that a walk needs. The CFA is the caller's stack pointer. */
#ifndef RECORDER_UNWIND_RULE_H
#define RECORDER_UNWIND_RULE_H

#include <stdint.h>

enum rule_kind {
    RULE_UNKNOWN,   /* no tables, or ones that need a register that the walk does not follow */
    RULE_OUTERMOST, /* there is no caller */
    RULE_SIGNAL,    /* the kernel saved the interrupted registers here */
    RULE_CFA_FROM_SP,
    RULE_CFA_FROM_FP,
    RULE_CFA_SAVED_AT_FP, /* gcc's way to realign a stack */
};

/* Where the caller's value of a register is. */
enum rule_place {
    PLACE_UNCHANGED,
    PLACE_AT_CFA,
    PLACE_AT_FP,
    PLACE_UNDEFINED,
    PLACE_UNKNOWN,
};

/* Two words without padding, so that the cache can treat it as such. */
struct rule {
    int32_t cfa_offset;
    int32_t return_offset;
    int32_t fp_offset;
    uint16_t kind;
    uint8_t return_place;
    uint8_t fp_place;
};

#endif
