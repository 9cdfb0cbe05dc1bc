/* Finds the description of a function's frames in a loaded module's .eh_frame, whose format the
 * Linux Standard Base gives. The module owns the bytes that a description points to. */
#ifndef RECORDER_UNWIND_EH_FRAME_H
#define RECORDER_UNWIND_EH_FRAME_H

#include <stdbool.h>
#include <stdint.h>

#include "recorder/unwind/cursor.h"

/* A function's entry (FDE), joined with the common entry (CIE) that it names. */
struct frame_description {
    uintptr_t start;
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_register;
    bool is_signal_frame;
    struct cursor common_program, own_program;
};

/* `header` is the module's .eh_frame_hdr. False if nothing describes the instruction. */
bool eh_frame_find(const uint8_t *header, uintptr_t instruction,
                   struct frame_description *description);

#endif
