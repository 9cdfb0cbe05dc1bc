/* Stub N jumps to gate_targets[N], with N in a scratch register. At first that is gate_first_call,
 * which keeps the arguments while gate_bind finds the target. */
#include "gate/gate.h"

    .text
    .globl gate_stubs, gate_first_call
    .hidden gate_stubs, gate_first_call, gate_targets, gate_bind
    .type gate_stubs, %function
    .type gate_first_call, %function
    .balign GATE_STUB_SIZE
gate_stubs:
    .cfi_startproc
    .set number, 0
    .rept GATE_LIBRARIES * GATE_FUNCTIONS
#if defined(__x86_64__)
    endbr64
    mov $number, %r11d
    jmp *gate_targets + 8 * number(%rip)
#elif defined(__aarch64__)
    mov x17, #number
    adrp x16, gate_targets + 8 * number
    ldr x16, [x16, :lo12:gate_targets + 8 * number]
    br x16
#else
#error "the gate has no stubs for this processor"
#endif
    .set number, number + 1
    .endr
    .cfi_endproc
    .size gate_stubs, . - gate_stubs

gate_first_call:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    sub $184, %rsp
    .cfi_adjust_cfa_offset 184
    .set offset, 128
    .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    mov %\register, offset(%rsp)
    .set offset, offset + 8
    .endr
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\index, 16 * \index(%rsp)
    .endr
    mov %r11d, %edi
    call gate_bind
    mov %rax, %r11
    .set offset, 128
    .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    mov offset(%rsp), %\register
    .set offset, offset + 8
    .endr
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \index(%rsp), %xmm\index
    .endr
    add $184, %rsp
    .cfi_adjust_cfa_offset -184
    jmp *%r11
#else
    stp x29, x30, [sp, #-224]!
    .cfi_adjust_cfa_offset 224
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    str x\index, [sp, #16 + 8 * \index]
    str q\index, [sp, #96 + 16 * \index]
    .endr
    str x8, [sp, #80]
    mov w0, w17
    bl gate_bind
    mov x16, x0
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
    ldr x\index, [sp, #16 + 8 * \index]
    ldr q\index, [sp, #96 + 16 * \index]
    .endr
    ldr x8, [sp, #80]
    ldp x29, x30, [sp], #224
    .cfi_adjust_cfa_offset -224
    br x16
#endif
    .cfi_endproc
    .size gate_first_call, . - gate_first_call

    .section .note.GNU-stack, "", %progbits
