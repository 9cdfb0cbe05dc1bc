/* All that the stack walker knows about processors. */
#ifndef RECORDER_UNWIND_MACHINE_H
#define RECORDER_UNWIND_MACHINE_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#include "recorder/readable.h"

/* Compilers find a frame from the stack pointer or the frame pointer, so a walk needs no more. */
struct registers {
    uintptr_t pc; /* just past the start of the current instruction, as a return address is */
    uintptr_t sp, fp;
    uintptr_t link; /* a return address not yet saved on the stack, or 0 */
};

#if defined(__x86_64__)

enum {
    MACHINE_DWARF_FP = 6,
    MACHINE_DWARF_SP = 7,
    MACHINE_HAS_LINK = false,
    /* Where the kernel saved each register, from the stack pointer of a handler's caller. */
    MACHINE_SIGNAL_PC = offsetof(ucontext_t, uc_mcontext.gregs[REG_RIP]),
    MACHINE_SIGNAL_SP = offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]),
    MACHINE_SIGNAL_FP = offsetof(ucontext_t, uc_mcontext.gregs[REG_RBP]),
    MACHINE_SIGNAL_LINK = 0,
};

/* The frame pointer is read first, as the compiler may choose it for an output. */
static inline __attribute__((always_inline)) struct registers machine_registers(void)
{
    struct registers now = {0};
    __asm__ volatile("mov %%rbp, %0; mov %%rsp, %1; lea 0(%%rip), %2"
                     : "=r"(now.fp), "=r"(now.sp), "=r"(now.pc));
    return now;
}

static inline uintptr_t machine_strip_signature(uintptr_t return_address)
{
    return return_address;
}

/* libc supplies the code that handlers return to, and marks it in its tables. */
static inline bool machine_is_unmarked_signal_return(uintptr_t address)
{
    (void)address;
    return false;
}

#elif defined(__aarch64__)

enum {
    MACHINE_DWARF_FP = 29,
    MACHINE_DWARF_SP = 31,
    MACHINE_HAS_LINK = true,
    /* Where the kernel saved each register, from the stack pointer of a handler's caller. */
    MACHINE_SIGNAL_PC = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.pc),
    MACHINE_SIGNAL_SP = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.sp),
    MACHINE_SIGNAL_FP = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs[29]),
    MACHINE_SIGNAL_LINK = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs[30]),
};

/* Clobbering the link register makes the compiler save it before this point. */
static inline __attribute__((always_inline)) struct registers machine_registers(void)
{
    struct registers now = {0};
    __asm__ volatile("mov %0, x29; mov %1, sp; adr %2, ."
                     : "=r"(now.fp), "=r"(now.sp), "=r"(now.pc)
                     :
                     : "x30");
    return now;
}

/* XPACLRI, spelled as the hint that it is to processors without pointer authentication. */
static inline uintptr_t machine_strip_signature(uintptr_t return_address)
{
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint 7" : "+r"(link));
    return link;
}

/* The kernel supplies the code that handlers return to, without tables. */
static inline bool machine_is_unmarked_signal_return(uintptr_t address)
{
    static const uint32_t code[] = {0xd2801168 /* mov x8, #SYS_rt_sigreturn */,
                                    0xd4000001 /* svc #0 */};
    /* Not the thread's own memory of pages, which would outlast a dlclose. */
    struct readable_pages pages = {0};
    return readable(&pages, address, sizeof code) &&
           memcmp((const void *)address, code, sizeof code) == 0;
}

#else
#error "The stack walker knows x86-64 and AArch64."
#endif

#endif
