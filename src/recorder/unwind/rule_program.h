/* Runs a function's call frame instructions (DWARF 5, section 6.4.2) to get one rule. */
#ifndef RECORDER_UNWIND_RULE_PROGRAM_H
#define RECORDER_UNWIND_RULE_PROGRAM_H

#include "recorder/unwind/eh_frame.h"
#include "recorder/unwind/rule.h"

/* The rule in force at `instruction`, which `description` covers. */
struct rule rule_program_run(const struct frame_description *description, uintptr_t instruction);

#endif
