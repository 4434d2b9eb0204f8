// cpu_call_on_stack(a, b, c, d, function, stack_top) calls function(a, b, c, d) on another stack. The frame
// pointer keeps the old stack, so a debugger can unwind through it.

    .text
    .globl cpu_call_on_stack
    .hidden cpu_call_on_stack
    .type cpu_call_on_stack, %function
    .p2align 4
cpu_call_on_stack:
    .cfi_startproc
#if defined(__x86_64__)
    push %rbp
    .cfi_def_cfa_offset 16
    .cfi_offset %rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov %r9, %rsp
    call *%r8
    leave
    .cfi_def_cfa %rsp, 8
    ret
#elif defined(__aarch64__)
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x5
    blr x4
    mov sp, x29
    ldp x29, x30, [sp], #16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
#endif
    .cfi_endproc
    .size cpu_call_on_stack, . - cpu_call_on_stack

    .section .note.GNU-stack, "", %progbits
